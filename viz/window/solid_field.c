#include "window/solid_field.h"

#include "base/phrase.h"
#include "base/scoped.h"

#define NEWLINE "\n"
static const char FRAGMENT[] =
#include "solid_values.frag.inc"
    ;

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

hs_status hs_solid_field_load(hs_solid_field *field, const hs_part *part, const hs_axis axes[3], hs_error *error) {
    HS_SCOPED(hs_pool_free) hs_pool pool = {0};
    float(*rows)[COLUMNS][4] = NULL;
    HS_POOL_NEW(&pool, rows, ROWS, error);
    for (int axis = 0; axis < 3; axis++) tabulate_axis(part, axes, axis, rows + (ptrdiff_t)3 * axis);
    if (!field->axes) field->axes = hs_gl_texture(false), field->materials = hs_gl_texture(false);
    glBindTexture(GL_TEXTURE_2D, field->axes);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, COLUMNS, ROWS, 0, GL_RGBA, GL_FLOAT, rows);
    glBindTexture(GL_TEXTURE_2D, field->materials);
    if (part->materials)
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R16I, part->texels[0], part->texels[1], 0, GL_RED_INTEGER, GL_SHORT,
                     part->materials);
    GLuint *program = &field->programs[part->materials != NULL][part->is_coarse];
    const hs_phrase constants =
        hs_phrase_format("const bool MATERIALS = bool(%d), COARSE = bool(%d); const int ROW_BITS = %d;\n",
                         part->materials != NULL, part->is_coarse, HS_PART_ROW_BITS);
    if (!*program) HS_TRY(hs_gl_program(constants.text, HS_GL_WHOLE_VIEWPORT, FRAGMENT, program, error));
    field->program = *program;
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
    hs_gl_bind(program, 2, "materials", field->materials);
    hs_gl_bind(program, 1, "places", picture->places);
    hs_gl_bind(program, 0, "extremes", picture->extremes);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    // CUDA may map this texture next, and until then it is best left unbound.
    glBindTexture(GL_TEXTURE_2D, 0);
}
