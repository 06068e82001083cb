#if 1
#error from a header
