// Emulated sharing of real OpenGL textures. What kernels write reaches the texture when it is unmapped, and no sooner.
// HEATSIM_EMULATOR_GL spoils it: "foreign" for another maker's GPU, "elsewhere" for another device, "refusing" for a
// registration that fails, and "flaky" for a mapping that fails after a few have worked.
#include "threads.hpp"

#include <cuda_gl_interop.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <vector>

using emulator::misuse;

struct EmulatedTexture {
    GLuint name;
    emulator::Surface surface;
    std::vector<float2> texels;
    bool mapped;
};

namespace {

bool is_spoilt(const char *how) {
    const char *setting = getenv("HEATSIM_EMULATOR_GL");
    return setting && strcmp(setting, how) == 0;
}

void bind(GLuint name) {
    if (!glIsTexture(name)) misuse("a shared texture is gone, or its context is not current");
    glBindTexture(GL_TEXTURE_2D, name);
}

} // namespace

cudaError_t cudaGLGetDevices(unsigned *count, int *devices, unsigned, cudaGLDeviceList) {
    if (is_spoilt("foreign")) return cudaErrorNoDevice;
    *count = 1;
    *devices = is_spoilt("elsewhere");
    return cudaSuccess;
}

cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t *resource, GLuint name, GLenum target, unsigned flags) {
    if (is_spoilt("refusing")) return cudaErrorUnknown;
    GLint width = 0, height = 0, format = 0;
    bind(name);
    glGetTexLevelParameteriv(target, 0, GL_TEXTURE_WIDTH, &width);
    glGetTexLevelParameteriv(target, 0, GL_TEXTURE_HEIGHT, &height);
    glGetTexLevelParameteriv(target, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
    if (format != GL_RG32F || flags != cudaGraphicsRegisterFlagsSurfaceLoadStore) return cudaErrorInvalidValue;
    *resource = new EmulatedTexture{name, {width, height, nullptr}, {}, false};
    return cudaSuccess;
}

cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
    bind(resource->name);
    delete resource;
    return cudaSuccess;
}

cudaError_t cudaGraphicsMapResources(int, cudaGraphicsResource_t *resources, cudaStream_t) {
    static int mappings;
    EmulatedTexture &texture = **resources;
    if (texture.mapped) misuse("a texture is mapped twice");
    if (is_spoilt("flaky") && ++mappings > 2) return cudaErrorUnknown;
    bind(texture.name);
    texture.texels.assign(size_t(texture.surface.width) * texture.surface.height, {NAN, NAN});
    texture.mapped = true;
    return cudaSuccess;
}

cudaError_t cudaGraphicsUnmapResources(int, cudaGraphicsResource_t *resources, cudaStream_t) {
    EmulatedTexture &texture = **resources;
    if (!texture.mapped || texture.surface.texels) misuse("a texture is unmapped twice, or under a live surface");
    bind(texture.name);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, texture.surface.width, texture.surface.height, GL_RG, GL_FLOAT,
                    texture.texels.data());
    texture.mapped = false;
    return cudaSuccess;
}

cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t *array, cudaGraphicsResource_t resource, unsigned,
                                                  unsigned) {
    *array = resource;
    return resource->mapped ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface, const cudaResourceDesc *description) {
    EmulatedTexture &texture = *description->res.array.array;
    texture.surface.texels = texture.texels.data();
    *surface = reinterpret_cast<cudaSurfaceObject_t>(&texture.surface);
    return cudaSuccess;
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    emulator::surface_of(surface).texels = nullptr;
    return cudaSuccess;
}
