#include "dxcompiler/classes.h"
