// Runs a kernel's threads on the host.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>

namespace emulator {

struct Launch {
    const Entry *entry;
    dim3 blocks, threads;
    size_t shared_bytes;
};

// Runs the launch's last `block_count` blocks. Successive calls should alternate `backwards`.
void run_blocks(const Launch &launch, const void *arguments, int64_t block_count, bool backwards);

// Stops the program at something whose effect on a real GPU is undefined.
[[noreturn]] void misuse(const char *what);

} // namespace emulator
