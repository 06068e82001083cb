// RUN: -M
// RUN: -M -Wno-#warnings
// RUN: -M -WX
// RUN: -M -Werror=#warnings -Fe log.txt
// RUN: -M -WX -no-warnings
#warning careful
