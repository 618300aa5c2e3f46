// As much of CUDA's sharing with OpenGL as kernels/cuda uses.
#pragma once

#include <cuda_runtime.h>
#include <epoxy/gl.h>

enum cudaGLDeviceList { cudaGLDeviceListAll };
enum cudaResourceType { cudaResourceTypeArray };
constexpr unsigned cudaGraphicsRegisterFlagsSurfaceLoadStore = 4;

using cudaGraphicsResource_t = struct EmulatedTexture *;
using cudaArray_t = struct EmulatedTexture *;

struct cudaResourceDesc {
    cudaResourceType resType;
    struct {
        struct {
            cudaArray_t array;
        } array;
    } res;
};

cudaError_t cudaGLGetDevices(unsigned *count, int *devices, unsigned most, cudaGLDeviceList list);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t *resource, GLuint name, GLenum target, unsigned flags);
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource);
cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t *resources, cudaStream_t stream);
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *resources, cudaStream_t stream);
cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t *array, cudaGraphicsResource_t resource, unsigned layer,
                                                  unsigned level);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface, const cudaResourceDesc *description);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface);
