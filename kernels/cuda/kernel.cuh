// What the host has to know of a kernel to launch it.
#pragma once

#include <cuda_runtime.h>

// The two things that plain C++ has to spell differently. The emulator's headers have their own.
#ifdef __CUDACC__
#define HS_KERNEL_ENTRY(...) reinterpret_cast<const void *>(__VA_ARGS__)
#define HS_SHARED_MEMORY(type, name)                                                                                   \
    extern __shared__ __align__(16) char shared_bytes[];                                                               \
    type *const name = reinterpret_cast<type *>(shared_bytes)
#endif

namespace hs_cuda {

struct Kernel {
    const char *name;
    const void *entry;
    int threads, shared_bytes; // of a block
};

// Each kernel has one parameter, a structure.
template <class Arguments> struct KernelOf : Kernel {};

} // namespace hs_cuda
