// This is beside the file that includes this one.
#include "sibling.hlsli"
