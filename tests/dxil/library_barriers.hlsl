// RUN: -T lib_6_8 -Fo out
// RDAT says which barriers need a thread group, and which an older shader model cannot write.
export void old_and_anywhere() { Barrier(UAV_MEMORY, DEVICE_SCOPE); }
export void old_in_groups() { Barrier(GROUP_SHARED_MEMORY, 0); }
export void new_and_anywhere() { Barrier(UAV_MEMORY, 0); }
