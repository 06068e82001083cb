// Defines SHEEN_HAS_SANITIZER in a build with AddressSanitizer, which each compiler announces in its own way.
#pragma once

#ifdef __SANITIZE_ADDRESS__
#define SHEEN_HAS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SHEEN_HAS_SANITIZER
#endif
#endif
