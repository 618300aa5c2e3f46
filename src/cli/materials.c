// `heatsim materials`: lists the built-in materials and the sources of their properties.
#include "cli/commands.h"
#include "cli/report.h"
#include "problem/library.h"

#include <math.h>
#include <string.h>

static bool is_isotropic(const hs_library_material *material) {
    return material->conductivity[0] == material->conductivity[1] &&
           material->conductivity[0] == material->conductivity[2];
}

// Returns a material with the values that it has at its stated temperature.
static hs_library_material stated(const hs_library_material *material) {
    hs_library_material values = *material;
    if (!material->curves) return values;
    for (int axis = 0; axis < 3; axis++)
        values.conductivity[axis] = hs_library_curve_at(material->curves->conductivity, material->temperature);
    values.specific_heat = hs_library_curve_at(material->curves->specific_heat, material->temperature);
    return values;
}

// The temperatures, in °C, between which the properties vary.
static void find_range(const hs_library_curves *curves, double range[2]) {
    const hs_library_curve k = curves->conductivity, c = curves->specific_heat;
    range[0] = fmin(k.rows->at, c.rows->at);
    range[1] = fmax(k.rows[k.count - 1].at, c.rows[c.count - 1].at);
}

static json_t *add_curves(json_t *object, const hs_library_curves *curves) {
    double range[2];
    find_range(curves, range);
    object = hs_json_set(object, "varies_between", json_pack("[ff]", range[0], range[1]));
    if (curves->latent_heat == 0) return object;
    object = hs_json_set(object, "latent_heat", json_real(curves->latent_heat));
    return hs_json_set(object, "melting", json_pack("[ff]", curves->solidus, curves->liquidus));
}

static void print_curves(const hs_library_material *material) {
    const hs_library_curves *curves = material->curves;
    double range[2];
    find_range(curves, range);
    printf("%-19s varies from %.0f to %.0f °C", material->name, range[0], range[1]);
    if (curves->latent_heat > 0)
        printf(", and melts from %.0f to %.0f °C with %g J/kg", curves->solidus, curves->liquidus, curves->latent_heat);
    putchar('\n');
}

static json_t *material_json(const hs_library_material *listed) {
    const hs_library_material values = stated(listed), *material = &values;
    const double *k = material->conductivity;
    json_t *object = json_pack("{ss so sf sf sf ss}", "description", material->description, "conductivity",
                               is_isotropic(material) ? json_real(k[0]) : json_pack("[fff]", k[0], k[1], k[2]),
                               "density", material->density, "specific_heat", material->specific_heat, "temperature",
                               material->temperature, "source", material->source);
    return material->curves ? add_curves(object, material->curves) : object;
}

// The first material with the same source as this one.
static int first_citing(int index) {
    int first = 0;
    while (strcmp(hs_library[first].source, hs_library[index].source) != 0) first++;
    return first;
}

static int source_number(int index) {
    int number = 0;
    for (int i = 0; i <= first_citing(index); i++) number += first_citing(i) == i;
    return number;
}

static void print_table(void) {
    printf("%-19s %16s %8s %13s %5s %7s\n", "", "conductivity", "density", "specific_heat", "at", "source");
    printf("%-19s %16s %9s %13s %6s\n", "", "W/(m K)", "kg/m³", "J/(kg K)", "°C");
    for (int i = 0; i < hs_library_count; i++) {
        const hs_library_material values = stated(&hs_library[i]), *material = &values;
        const double *k = material->conductivity;
        const hs_phrase conductivity = hs_phrase_format(is_isotropic(material) ? "%g" : "%g, %g, %g", k[0], k[1], k[2]);
        printf("%-19s %16s %8g %13g %5g %7d  %s\n", material->name, conductivity.text, material->density,
               material->specific_heat, material->temperature, source_number(i), material->description);
    }
    putchar('\n');
    for (int i = 0; i < hs_library_count; i++)
        if (hs_library[i].curves) print_curves(&hs_library[i]);
    putchar('\n');
    for (int i = 0; i < hs_library_count; i++)
        if (first_citing(i) == i) printf("%2d  %s\n", source_number(i), hs_library[i].source);
}

hs_status hs_command_materials(const hs_options *options, hs_error *error) {
    if (!options->json) {
        print_table();
        return HS_OK;
    }
    json_t *all = json_object();
    for (int i = 0; i < hs_library_count; i++)
        all = hs_json_set(all, hs_library[i].name, material_json(&hs_library[i]));
    return hs_json_print(json_pack("{so}", "materials", all), error);
}
