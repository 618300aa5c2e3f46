#include "window/texture_buffers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Buffers grow in multiples of this many pixels, so that dragging the window's edge seldom reallocates them.
enum { SIZE_STEP = 256 };

static void unshare(hs_texture_buffer *buffer) {
    hs_cuda_texture_release(buffer->shared);
    buffer->shared = NULL;
}

static void choose_route(hs_texture_buffers *textures, const hs_scene *scene) {
    const char *forced = getenv("HEATSIM_VIEW_UPLOAD");
    unshare(&textures->shown);
    unshare(&textures->next);
    hs_error_set(&textures->upload_reason, NULL, "%s",
                 scene->kind == HS_SCENE_RESULT                  ? "the field comes from a file"
                 : scene->gpu < 0                                ? "the field is on the CPU"
                 : forced && *forced && strcmp(forced, "0") != 0 ? "HEATSIM_VIEW_UPLOAD is set"
                                                                 : "");
}

static void announce_route(const hs_texture_buffers *textures, hs_controls *controls) {
    char route[sizeof controls->route];
    if (textures->upload_reason.message[0])
        snprintf(route, sizeof route, "Pictures are uploaded: %s", textures->upload_reason.message);
    else
        snprintf(route, sizeof route, "Pictures stay on cuda:%d, in a shared texture", controls->scene->gpu);
    if (strcmp(route, controls->route) == 0) return;
    memcpy(controls->route, route, sizeof route);
    if (controls->scene->kind != HS_SCENE_RESULT) fprintf(stderr, "%s\n", route);
}

static hs_status allocate(hs_pool *pool, hs_texture_buffers *grown, hs_error *error) {
    hs_canvas *canvas = &grown->canvas;
    const int64_t texels = (int64_t)canvas->capacity[0] * canvas->capacity[1];
    HS_POOL_NEW(pool, grown->array, texels, error);
    HS_POOL_NEW(pool, canvas->materials, texels, error);
    for (int side = 0; side < 2; side++) {
        HS_POOL_NEW(pool, canvas->cuts[side], canvas->capacity[side] + 1, error);
        int32_t *kept = NULL;
        HS_POOL_NEW(pool, kept, canvas->capacity[side] + 1, error);
        if (grown->cuts[side]) memcpy(kept, grown->cuts[side], (canvas->picture.counts[side] + 1) * sizeof *kept);
        grown->cuts[side] = kept;
    }
    return HS_OK;
}

static hs_status grow_buffers(hs_texture_buffers *textures, const int pixels[2], hs_error *error) {
    int *capacity = textures->canvas.capacity;
    if (pixels[0] <= capacity[0] && pixels[1] <= capacity[1]) return HS_OK;
    for (int side = 0; side < 2; side++)
        capacity[side] = (int)hs_max(capacity[side], (pixels[side] / SIZE_STEP + 1) * SIZE_STEP);
    hs_pool pool = {0};
    const hs_status status = allocate(&pool, textures, error);
    hs_pool_free(&textures->pool);
    textures->pool = pool;
    textures->canvas.recut = true;
    return status;
}

static hs_status resize_buffer(hs_texture_buffer *buffer, const int capacity[2], hs_error *error) {
    if (buffer->capacity[0] == capacity[0] && buffer->capacity[1] == capacity[1]) return HS_OK;
    unshare(buffer);
    glDeleteTextures(1, &buffer->texture);
    *buffer = (hs_texture_buffer){.texture = hs_gl_texture(false), .capacity = {capacity[0], capacity[1]}};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32F, capacity[0], capacity[1], 0, GL_RG, GL_FLOAT, NULL);
    return hs_gl_check("making a texture", error);
}

static hs_status share(hs_texture_buffer *buffer, int gpu, uint64_t *surface, hs_error *error) {
    if (!buffer->shared) HS_TRY(hs_cuda_texture_register(gpu, buffer->texture, &buffer->shared, error));
    return hs_cuda_texture_map(buffer->shared, surface, error);
}

hs_status hs_texture_buffers_lend(hs_texture_buffers *textures, hs_controls *controls, hs_error *error) {
    const hs_scene *scene = controls->scene;
    hs_canvas *canvas = &textures->canvas;
    if (textures->lent || !scene) return HS_OK;
    if (canvas->scene != scene->serial) {
        choose_route(textures, scene);
        canvas->scene = scene->serial;
        canvas->recut = true;
    }
    HS_TRY(grow_buffers(textures, hs_view_texels(&controls->settings.view, scene), error));
    HS_TRY(resize_buffer(&textures->next, canvas->capacity, error));
    canvas->target = (hs_extremes_target){0};
    if (textures->upload_reason.message[0] ||
        share(&textures->next, scene->gpu, &canvas->target.surface, &textures->upload_reason) != HS_OK) {
        unshare(&textures->next);
        canvas->target.array = textures->array;
    }
    announce_route(textures, controls);
    textures->lent = true;
    hs_link_lend(controls->link, canvas);
    return HS_OK;
}

static void take_layout(hs_texture_buffers *textures) {
    hs_canvas *canvas = &textures->canvas;
    const int32_t *counts = canvas->picture.counts;
    for (int side = 0; side < 2; side++)
        memcpy(textures->cuts[side], canvas->cuts[side], (counts[side] + 1) * sizeof(int32_t));
    if (!textures->materials) textures->materials = hs_gl_texture(false);
    glBindTexture(GL_TEXTURE_2D, textures->materials);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R16I, counts[0], counts[1], 0, GL_RED_INTEGER, GL_SHORT, canvas->materials);
    canvas->recut = false;
}

hs_status hs_texture_buffers_take(hs_texture_buffers *textures, hs_controls *controls, hs_error *error) {
    const hs_canvas *canvas = &textures->canvas;
    const hs_texture_buffer filled = textures->next;
    textures->lent = false;
    if (filled.shared) HS_TRY(hs_cuda_texture_unmap(filled.shared, error));
    if (!canvas->drawn || canvas->scene != controls->scene->serial) return HS_OK;
    if (canvas->target.array) {
        glBindTexture(GL_TEXTURE_2D, filled.texture);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, canvas->picture.counts[0], canvas->picture.counts[1], GL_RG, GL_FLOAT,
                        canvas->target.array);
    }
    if (canvas->recut) take_layout(textures);
    textures->next = textures->shown;
    textures->shown = filled;
    textures->taken++;
    controls->picture = canvas->picture;
    controls->has_picture = true;
    return hs_gl_check("uploading a picture", error);
}

void hs_texture_buffers_free(hs_texture_buffers *textures) {
    unshare(&textures->shown);
    unshare(&textures->next);
    hs_pool_free(&textures->pool);
}
