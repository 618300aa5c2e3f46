#include "post/outputs.h"

#define ADDRESS_OF(name) &hs_##name##_output,
const hs_output_field *const hs_output_fields[] = {HS_EACH_OUTPUT(ADDRESS_OF) NULL};
_Static_assert(sizeof hs_output_fields / sizeof(void *) <= HS_MAX_FIELDS, "there are too many output fields");

hs_field_choices hs_output_choices(void) {
    hs_field_choices choices = {0};
    for (int i = 0; hs_output_fields[i]; i++) {
        choices.names[i] = hs_output_fields[i]->name;
        choices.needs[i] = hs_output_fields[i]->needs;
    }
    return choices;
}

void hs_output_read(const hs_model *model, const hs_snapshot *snapshot, int field, int64_t first, int64_t count,
                    double *values) {
    const hs_mesh *mesh = model->mesh;
    const int64_t width = mesh->grid.cells[0], end = first + count, components = hs_output_components(model, field);
    for (int64_t cell = first, length = 0; cell < end; cell += length, values += length * components) {
        // A piece is all void or all solid.
        const bool is_void = hs_material_at(mesh, cell) == HS_VOID;
        const int64_t x = cell % width, most = hs_min(hs_min(end - cell, width - x), HS_PIECE);
        length = hs_mesh_has_voids(mesh) ? 1 : most;
        while (length < most && (hs_material_at(mesh, cell + length) == HS_VOID) == is_void) length++;
        if (is_void)
            for (int64_t i = 0; i < length * components; i++) values[i] = NAN;
        else
            hs_output_fields[field]->evaluate(model, snapshot, (hs_span){cell / width, (int32_t)x, (int32_t)length},
                                              values);
    }
}
