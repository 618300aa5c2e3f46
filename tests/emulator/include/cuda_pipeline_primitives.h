// Asynchronous copies from global to shared memory. The target turns to NaN at once, and the data lands at the wait.
#pragma once

#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's own names
void __pipeline_memcpy_async(void *to, const void *from, size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(size_t pending);
// NOLINTEND(bugprone-reserved-identifier)
