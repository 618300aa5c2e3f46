// The emulator catches the slips that it is there to catch. Each kernel has a right form and a wrong one.
#include "emulator.h"

#include <cuda_pipeline_primitives.h>
#include <cuda_runtime.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
extern "C" {
#include <cmocka.h>
}

namespace {

constexpr int THREADS = 64, BLOCKS = 2, COUNT = THREADS * BLOCKS;

struct alignas(16) Pack {
    float v[4];
};

// A right kernel leaves every out[i] as one.
struct Arguments {
    const float *ones;
    float *out;
    bool wrong;

    float &own() const { return out[blockIdx.x * THREADS + threadIdx.x]; }
};

template <int SOURCE> void barrier(Arguments p) {
    HS_SHARED_MEMORY(float, shared);
    shared[threadIdx.x] = 1;
    if (!p.wrong) __syncthreads();
    p.own() = shared[threadIdx.x / 32 == SOURCE / 32 ? threadIdx.x : SOURCE];
}

void wait_for_copy(Arguments p) {
    HS_SHARED_MEMORY(float, shared);
    __pipeline_memcpy_async(shared + threadIdx.x, p.ones, sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(p.wrong);
    p.own() = shared[threadIdx.x];
    __pipeline_wait_prior(0);
}

void shuffle(Arguments p) {
    p.own() = p.wrong && threadIdx.x == 5 ? 1 : __shfl_up_sync(~0U, 1.0F, 1);
}

// Only the last lane of each warp says yes.
void warp_vote(Arguments p) {
    p.own() = p.wrong && threadIdx.x == 5 ? 1 : __any_sync(~0U, threadIdx.x % 32 == 31) && !__any_sync(~0U, 0);
}

void leave_early(Arguments p) {
    p.own() = 1;
    if (!p.wrong || threadIdx.x < 32) __syncthreads();
}

void align(Arguments p) {
    const Pack pack = *reinterpret_cast<const Pack *>(p.ones + p.wrong);
    p.own() = pack.v[threadIdx.x % 4];
}

void overrun(Arguments p) {
    HS_SHARED_MEMORY(float, shared);
    p.own() = shared[threadIdx.x + p.wrong] = 1;
}

bool gives_ones(const void *kernel, bool wrong, dim3 blocks, size_t shared_bytes) {
    constexpr size_t BYTES = COUNT * sizeof(float);
    cudaStream_t stream = nullptr;
    void *ones = nullptr, *out = nullptr;
    if (cudaStreamCreateWithFlags(&stream, 0) || cudaMalloc(&ones, BYTES) || cudaMalloc(&out, BYTES)) return false;
    for (int i = 0; i < COUNT; i++) static_cast<float *>(ones)[i] = 1;
    Arguments arguments = {static_cast<float *>(ones), static_cast<float *>(out), wrong};
    void *pointer = &arguments;
    return !cudaLaunchKernel(kernel, blocks, THREADS, &pointer, shared_bytes, stream) &&
           !cudaStreamSynchronize(stream) && memcmp(ones, out, BYTES) == 0;
}

// In a child process, since most slips end the program.
bool passes(const void *kernel, bool wrong, dim3 blocks = BLOCKS, size_t shared_bytes = THREADS * sizeof(float)) {
    emulator_reset("h100");
    const pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        signal(SIGABRT, [](int) { _exit(1); });
        _exit(!gives_ones(kernel, wrong, blocks, shared_bytes));
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    return status == 0;
}

template <auto KERNEL> void catches(void **) {
    assert_true(passes(HS_KERNEL_ENTRY(KERNEL), false));
    assert_false(passes(HS_KERNEL_ENTRY(KERNEL), true));
}

void enforces_launch_limits(void **) {
    const void *const kernel = HS_KERNEL_ENTRY(shuffle);
    assert_true(passes(kernel, false, BLOCKS, 48 << 10));
    assert_false(passes(kernel, false, BLOCKS, (48 << 10) + 1));
    assert_true(passes(kernel, false, {BLOCKS, 2}));
    assert_false(passes(kernel, false, {BLOCKS, 65536}));
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(catches<barrier<0>>),    cmocka_unit_test(catches<barrier<THREADS - 1>>),
        cmocka_unit_test(catches<wait_for_copy>), cmocka_unit_test(catches<shuffle>),
        cmocka_unit_test(catches<leave_early>),   cmocka_unit_test(catches<align>),
        cmocka_unit_test(catches<overrun>),       cmocka_unit_test(catches<warp_vote>),
        cmocka_unit_test(enforces_launch_limits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
