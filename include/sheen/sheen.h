/* Sheen for C, and for any language that can call it. Any number of threads may call at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "sheen/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct SheenBytes {
  const char* data;
  size_t size;
} SheenBytes;

typedef struct SheenResult SheenResult;

/* sheen/compile.h says what each holds. */
typedef enum SheenOutput {
  SHEEN_OBJECT,
  SHEEN_DIAGNOSTICS,
  SHEEN_TEXT, /* Also the source after -P, and the JSON of sheen_reflect. */
  SHEEN_PDB,
  SHEEN_PDB_NAME,
  SHEEN_REFLECTION,
  SHEEN_HASH,
  SHEEN_ROOT_SIGNATURE
} SheenOutput;

/* Sets `contents`, which must last until the next call, or returns false if there is no such file. */
typedef bool (*SheenReadFile)(void* context, const char* path, SheenBytes* contents);

/* `arguments` are dxc's, in UTF-8; a file's name among them names `source`. Includes come from `read_file` or, if that
 * is null, from the disk. Nothing is written. Gives null only if memory runs out. */
SHEEN_API SheenResult* sheen_compile(SheenBytes source, const char* const* arguments, size_t argument_count,
                                     SheenReadFile read_file, void* context);

/* Describes DXIL or SPIR-V as `sheen reflect` does. */
SHEEN_API SheenResult* sheen_reflect(SheenBytes compiled);

/* These take a null result as one that failed. */
SHEEN_API bool sheen_succeeded(const SheenResult* result);
/* Empty if there is none. A null character follows it, and it lasts as long as the result. */
SHEEN_API SheenBytes sheen_output(const SheenResult* result, SheenOutput which);
SHEEN_API void sheen_free(SheenResult* result);

SHEEN_API const char* sheen_version(void);

#ifdef __cplusplus
}
#endif
