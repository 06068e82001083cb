#include "../search/inner.hlsli"
