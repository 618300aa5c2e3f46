// Reads the settings for how the problem is run: time, solver, output and checkpoints.
#include "config/reader.h"

#include <math.h>
#include <string.h>

static const int64_t most_steps = 1000000000000000; // few enough for a double to count exactly

hs_status hs_read_time(hs_reader *reader, hs_node *group) {
    hs_time *time = &reader->problem->time;
    const double unit = reader->problem->units.time;
    if (hs_node_is_word(group, "steady")) {
        group->meaning = "steady";
        *time = (hs_time){group->origin, .end = 1, .steady = true};
        return HS_OK;
    }
    if (group->kind == HS_NODE_TEXT)
        return hs_read_mismatch(reader, group, "a group such as { end = 60; }, or \"steady\"");
    hs_node *length = NULL, *step = hs_node_find(group, "step"), *steps = hs_node_find(group, "steps");
    HS_TRY(hs_read_group(reader, group, HS_NAMES("end", "step", "steps", "refine"), NULL));
    HS_TRY(hs_read_one_of(reader, group, HS_NAMES("end", "steps"), &length));
    if (steps && !step) return HS_REFUSE(reader, steps, "needs `step`, the length of each");
    time->origin = (step ? step : group)->origin;
    HS_TRY(hs_read_number(reader, step, HS_POSITIVE, unit, &time->step));
    HS_TRY(hs_read_count(reader, steps, most_steps, &time->steps));
    time->end = time->step * (double)time->steps;
    HS_TRY(hs_read_number(reader, hs_node_find(group, "end"), HS_POSITIVE, unit, &time->end));
    if (!isfinite(4 * time->end)) return HS_REFUSE(reader, length, "the end of the run is beyond the range of numbers");
    hs_read_omit_from_physics(length);
    int64_t parts = 0;
    HS_TRY(hs_read_count(reader, hs_node_find(group, "refine"), HS_MOST_TIME_REFINE, &parts));
    time->refine = (int)parts;
    return HS_OK;
}

hs_status hs_read_solver(hs_reader *reader, hs_node *group) {
    hs_problem *problem = reader->problem;
    hs_node *method = hs_node_find(group, "method"), *device = hs_node_find(group, "device");
    hs_node *tolerance = hs_node_find(group, "tolerance");
    HS_TRY(hs_read_group(reader, group, HS_NAMES("method", "precision", "device", "tolerance"), NULL));
    int chosen = HS_METHOD_AUTO, is_single = 0;
    HS_TRY(hs_read_option(reader, method, HS_NAMES("auto", "explicit", "implicit", "rkl2"), &chosen));
    HS_TRY(hs_read_number(reader, tolerance, HS_POSITIVE, 1, &problem->tolerance));
    if (tolerance && chosen == HS_METHOD_EXPLICIT)
        return HS_REFUSE(reader, tolerance,
                         "this is for the implicit method and rkl2; explicit steps are set by time.step");
    HS_TRY(hs_read_option(reader, hs_node_find(group, "precision"), HS_NAMES("double", "single"), &is_single));
    problem->method = problem->time.steady ? HS_METHOD_STEADY : (hs_method)chosen;
    problem->precision = is_single ? HS_SINGLE : HS_DOUBLE;

    const char *name = "auto";
    hs_read_omit_from_physics(device);
    HS_TRY(hs_read_text(reader, device, &name));
    if (hs_device_parse(name, NULL, &problem->device, reader->error) == HS_OK) return HS_OK;
    return HS_REJECT_UNKNOWN(reader->error, &device->origin, "device", name, HS_NAMES("auto", "cpu", "cuda", "cuda:N"));
}

// Notes what an output needs of the stepper, and refuses one that the model cannot give.
static hs_status meet_needs(hs_reader *reader, const hs_node *node, unsigned needs, hs_output *output) {
    if (needs & HS_NEEDS_PEAK) output->peak_temperature = true;
    if (needs & HS_NEEDS_FREEZING) output->freezing = true;
    if (needs & HS_NEEDS_COOLING) output->cooling_time = true;
    if ((needs & HS_NEEDS_MELTING) && !hs_problem_melts(reader->problem))
        return HS_REFUSE(reader, node, "nothing in this model melts; give a material `latent_heat` and `melting`");
    if (hs_watches_crossings(output) && reader->problem->time.steady)
        return HS_REFUSE(reader, node, "nothing cools or freezes in a steady state; leave this out, or give time.end");
    return needs & HS_NEEDS_WATTS ? hs_read_needs_watts(reader, node) : HS_OK;
}

static hs_status read_field(hs_reader *reader, hs_node *node, hs_output *output) {
    int choice = 0;
    HS_TRY(hs_read_keyword(reader, node, reader->fields.names + 1, &choice));
    const unsigned field = (unsigned)choice + 1;
    output->fields |= 1U << field;
    return meet_needs(reader, node, reader->fields.needs[field], output);
}

static hs_status read_cooling_between(hs_reader *reader, hs_node *node, hs_output *output) {
    const double absolute_zero = reader->problem->units.absolute_zero, zero_celsius = absolute_zero + 273.15;
    const double usual[] = {zero_celsius + 800, zero_celsius + 500};
    double given[] = {usual[0], usual[1]}, *between = output->cooling_between;
    if (node && !output->cooling_time)
        return HS_REFUSE(reader, node, "this is for the field \"cooling_time\"; add that to output.fields");
    HS_TRY(hs_read_numbers(reader, node, 2, HS_ANY_SIGN, 1, given));
    between[0] = fmax(given[0], given[1]), between[1] = fmin(given[0], given[1]);
    if (node && between[0] == between[1])
        return HS_REFUSE(reader, node, "both are %g; give two different temperatures", between[0]);
    if (node && between[1] < absolute_zero) return HS_REFUSE(reader, node, "%g is below absolute zero", between[1]);
    if (between[0] == usual[0] && between[1] == usual[1]) hs_read_omit_from_physics(node);
    return HS_OK;
}

// A resumed run must have the file, but may find it under another name.
static hs_status read_solidification(hs_reader *reader, hs_node *node, hs_output *output) {
    if (!node) return HS_OK;
    output->solidification = true;
    output->solidification_origin = node->origin;
    if (node->kind != HS_NODE_BOOLEAN && node->kind != HS_NODE_TEXT)
        return hs_read_mismatch(reader, node, "a file's name in quotes, or true for one beside the result");
    HS_TRY(node->kind == HS_NODE_TEXT ? hs_read_file_name(reader, node, &output->solidification_file)
                                      : hs_read_boolean(reader, node, &output->solidification));
    node->meaning = "true";
    return output->solidification ? meet_needs(reader, node, HS_NEEDS_MELTING | HS_NEEDS_FREEZING, output) : HS_OK;
}

static const char *default_file(hs_pool *pool, const char *config) {
    const char *slash = strrchr(config, '/'), *name = slash ? slash + 1 : config, *dot = strrchr(name, '.');
    return hs_pool_print(pool, "output/%.*s.h5", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}

hs_status hs_read_output(hs_reader *reader, hs_node *group) {
    hs_problem *problem = reader->problem;
    hs_output *output = &problem->output;
    const double unit = problem->units.time;
    HS_TRY(hs_read_group(reader, group,
                         HS_NAMES("file", "every", "every_steps", "sample_every", "sample_at", "fields",
                                  "cooling_between", "solidification"),
                         NULL));
    HS_TRY(hs_read_exclusive(reader, group, "every", HS_NAMES("every_steps")));
    HS_TRY(hs_read_exclusive(reader, group, "sample_every", HS_NAMES("sample_at")));
    output->origin = group ? group->origin : (hs_origin){reader->root->origin.file, 0, "output"};
    output->file = default_file(&problem->pool, reader->root->origin.file);
    if (!output->file) return HS_OUT_OF_MEMORY(reader->error);
    hs_read_omit_from_physics(hs_node_find(group, "file"));
    HS_TRY(hs_read_file_name(reader, hs_node_find(group, "file"), &output->file));
    HS_TRY(hs_read_number(reader, hs_node_find(group, "every"), HS_POSITIVE, unit, &output->every));
    HS_TRY(hs_read_count(reader, hs_node_find(group, "every_steps"), most_steps, &output->every_steps));
    HS_TRY(hs_read_number(reader, hs_node_find(group, "sample_every"), HS_POSITIVE, unit, &output->sample_every));
    HS_TRY(hs_read_sample_at(reader, hs_node_find(group, "sample_at"), output));
    output->fields = 1U << HS_TEMPERATURE_FIELD;
    HS_EACH_WORD(word, hs_node_find(group, "fields")) HS_TRY(read_field(reader, word, output));
    HS_TRY(read_cooling_between(reader, hs_node_find(group, "cooling_between"), output));
    return read_solidification(reader, hs_node_find(group, "solidification"), output);
}

hs_status hs_read_checkpoint(hs_reader *reader, hs_node *group) {
    enum { MINUTE = 60 };
    hs_checkpointing *checkpoint = &reader->problem->checkpoint;
    hs_read_omit_from_physics(group);
    HS_TRY(hs_read_group(reader, group, HS_NAMES("every_steps", "every_minutes"), NULL));
    HS_TRY(hs_read_exclusive(reader, group, "every_steps", HS_NAMES("every_minutes")));
    HS_TRY(hs_read_count(reader, hs_node_find(group, "every_steps"), most_steps, &checkpoint->every_steps));
    if (!checkpoint->every_steps) checkpoint->every_seconds = 10 * MINUTE;
    return hs_read_number(reader, hs_node_find(group, "every_minutes"), HS_POSITIVE, MINUTE,
                          &checkpoint->every_seconds);
}
