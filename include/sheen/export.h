/* Marks what the shared library exports. On Windows it exports the C functions alone, which a .def file names. */
#pragma once

#ifdef _WIN32
#define SHEEN_API
#else
#define SHEEN_API __attribute__((visibility("default")))
#endif
