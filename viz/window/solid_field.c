#include "window/solid_field.h"

#include "base/phrase.h"
#include "base/scoped.h"

#define NEWLINE "\n"
static const char FRAGMENT[] =
#include "solid_values.frag.inc"
    ;

// Each ghost cell is drawn as a point on its own texel. A cell without a value stays as it is, and adds nothing.
static const char GHOST_VERTEX[] =
    "uniform sampler2D extremes;\n"
    "uniform vec2 size;\n"
    "layout(location = 0) in int cell;\n"
    "layout(location = 1) in ivec4 others;\n"
    "layout(location = 2) in vec4 weights;\n"
    "flat out vec2 ghost;\n"
    "ivec2 texel(int number) { return ivec2(number % int(size.x), number / int(size.x)); }\n"
    "void main() {\n"
    "    vec2 own = texelFetch(extremes, texel(cell), 0).xy;\n"
    "    bool is_whole = own.x <= own.y;\n"
    "    float change = 0;\n"
    "    for (int i = 0; i < 4; i++) {\n"
    "        vec2 other = texelFetch(extremes, texel(others[i]), 0).xy;\n"
    "        is_whole = is_whole && other.x <= other.y;\n"
    "        change += weights[i] * (other.y - own.y);\n"
    "    }\n"
    "    ghost = is_whole ? own + change : own;\n"
    "    gl_Position = vec4(2 * (vec2(texel(cell)) + 0.5) / size - 1, 0, 1);\n"
    "}\n";

static const char GHOST_FRAGMENT[] = "flat in vec2 ghost;\n"
                                     "out vec2 ends;\n"
                                     "void main() { ends = ghost; }\n";

// The texture of the axes has three rows for each. solid_values.frag says what they hold.
enum { COLUMNS = 8192, ROWS = 9 };
_Static_assert((int)HS_MOST_BLOCKS_ALONG < (int)COLUMNS, "each span needs a column");

// Beyond either end of the axis, the centres go on at the spacing of the last block's width.
static double block_centre(const hs_part *part, const hs_axis *axes, int axis, int32_t block) {
    const int32_t inside = (int32_t)hs_max(hs_min(block, part->blocks.counts[axis] - 1), 0);
    const int32_t *cuts = part->blocks.cuts[axis] + inside;
    const double low = axes[axis].edges[cuts[0]], high = axes[axis].edges[cuts[1]];
    return hs_part_coordinate(part, axis, low + (block - inside + 0.5) * (high - low));
}

static void tabulate_axis(const hs_part *part, const hs_axis *axes, int axis, float (*rows)[COLUMNS][4]) {
    const int32_t count = part->blocks.counts[axis];
    for (int32_t span = 0; span <= count; span++) {
        double centres[6];
        for (int k = 0; k < 6; k++) centres[k] = block_centre(part, axes, axis, span - 3 + k);
        for (int end = 0; end < 2; end++) {
            rows[0][span][end] = (float)centres[2 + end];
            rows[1][span][end] = (float)(centres[2 - end] - centres[1 - end]);
            rows[1][span][2 + end] = (float)(centres[4 + end] - centres[3 + end]);
        }
    }
    const double half = hs_part_coordinate(part, axis, part->high[axis]);
    for (int32_t column = 0, span = 0; column < COLUMNS; column++) {
        while (span < count && rows[0][span][1] < (2.0 * column / COLUMNS - 1) * half) span++;
        rows[2][column][0] = (float)span;
    }
}

static hs_status load_ghosts(hs_solid_field *field, const hs_part *part, hs_error *error) {
    if (!field->ghost_program) {
        glGenVertexArrays(1, &field->ghost_vertices);
        glGenBuffers(1, &field->ghost_buffer);
        glGenFramebuffers(2, field->framebuffers);
        field->ghosted = hs_gl_texture(false);
        HS_TRY(hs_gl_program("", GHOST_VERTEX, GHOST_FRAGMENT, &field->ghost_program, error));
    }
    glBindTexture(GL_TEXTURE_2D, field->ghosted);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32F, part->texels[0], part->texels[1], 0, GL_RG, GL_FLOAT, NULL);
    glBindVertexArray(field->ghost_vertices);
    glBindBuffer(GL_ARRAY_BUFFER, field->ghost_buffer);
    glBufferData(GL_ARRAY_BUFFER, part->ghost_count * (GLsizeiptr)sizeof *part->ghosts, part->ghosts, GL_STATIC_DRAW);
    for (GLuint k = 0; k < 3; k++) glEnableVertexAttribArray(k);
    glVertexAttribIPointer(0, 1, GL_INT, sizeof(hs_ghost_cell), NULL);
    // NOLINTBEGIN(performance-no-int-to-ptr): OpenGL takes offsets as pointers
    glVertexAttribIPointer(1, 4, GL_INT, sizeof(hs_ghost_cell), (void *)offsetof(hs_ghost_cell, others));
    glVertexAttribPointer(2, 4, GL_FLOAT, GL_FALSE, sizeof(hs_ghost_cell), (void *)offsetof(hs_ghost_cell, weights));
    // NOLINTEND(performance-no-int-to-ptr)
    return HS_OK;
}

GLuint hs_solid_field_add_ghosts(const hs_solid_field *field, const hs_part *part, GLuint extremes) {
    if (!part->ghost_count) return extremes;
    const int width = part->texels[0], height = part->texels[1];
    glBindFramebuffer(GL_READ_FRAMEBUFFER, field->framebuffers[0]);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, extremes, 0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, field->framebuffers[1]);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, field->ghosted, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
    glViewport(0, 0, width, height);
    glUseProgram(field->ghost_program);
    glUniform2f(glGetUniformLocation(field->ghost_program, "size"), (float)width, (float)height);
    hs_gl_bind(field->ghost_program, 0, "extremes", extremes);
    glBindVertexArray(field->ghost_vertices);
    glDrawArrays(GL_POINTS, 0, (GLsizei)part->ghost_count);
    glBindTexture(GL_TEXTURE_2D, 0);
    return field->ghosted;
}

hs_status hs_solid_field_load(hs_solid_field *field, const hs_part *part, const hs_axis axes[3], hs_error *error) {
    HS_SCOPED(hs_pool_free) hs_pool pool = {0};
    float(*rows)[COLUMNS][4] = NULL;
    HS_POOL_NEW(&pool, rows, ROWS, error);
    for (int axis = 0; axis < 3; axis++) tabulate_axis(part, axes, axis, rows + (ptrdiff_t)3 * axis);
    if (!field->axes) field->axes = hs_gl_texture(false), field->cells = hs_gl_texture(false);
    glBindTexture(GL_TEXTURE_2D, field->axes);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, COLUMNS, ROWS, 0, GL_RGBA, GL_FLOAT, rows);
    glBindTexture(GL_TEXTURE_2D, field->cells);
    if (part->cells)
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16I, part->texels[0], part->texels[1], 0, GL_RGBA_INTEGER, GL_SHORT,
                     part->cells);
    GLuint *program = &field->programs[part->cells != NULL][part->is_coarse];
    const hs_phrase constants =
        hs_phrase_format("const bool MIXED = bool(%d), COARSE = bool(%d); const int ROW_BITS = %d, GAP_STEPS = %d;\n",
                         part->cells != NULL, part->is_coarse, HS_PART_ROW_BITS, HS_GAP_STEPS);
    if (!*program) HS_TRY(hs_gl_program(constants.text, HS_GL_WHOLE_VIEWPORT, FRAGMENT, program, error));
    field->program = *program;
    if (part->ghost_count) HS_TRY(load_ghosts(field, part, error));
    return hs_gl_check("loading the solid's grid", error);
}

void hs_solid_field_draw(const hs_solid_field *field, const hs_part *part, const hs_solid_picture *picture) {
    const GLuint program = field->program;
    float halves[3];
    for (int axis = 0; axis < 3; axis++) halves[axis] = (float)hs_part_coordinate(part, axis, part->high[axis]);
    glUseProgram(program);
    glUniform3fv(glGetUniformLocation(program, "halves"), 1, halves);
    glUniform3iv(glGetUniformLocation(program, "counts"), 1, part->blocks.counts);
    glUniform1i(glGetUniformLocation(program, "has_blanks"), picture->has_blanks);
    glUniform2f(glGetUniformLocation(program, "bounds"), picture->least, picture->greatest);
    glUniform1f(glGetUniformLocation(program, "range"), picture->range);
    glUniform1f(glGetUniformLocation(program, "no_value"), HS_NO_SOLID_VALUE);
    hs_gl_bind(program, 3, "axes", field->axes);
    hs_gl_bind(program, 2, "cells", field->cells);
    hs_gl_bind(program, 1, "places", picture->places);
    hs_gl_bind(program, 0, "extremes", picture->extremes);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    // CUDA may map this texture next, and until then it is best left unbound.
    glBindTexture(GL_TEXTURE_2D, 0);
}
