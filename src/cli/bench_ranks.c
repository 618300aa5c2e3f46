// `heatsim bench` on several ranks: measures the parallel efficiency against a single rank.
#include "cli/bench_timing.h"
#include "cli/commands.h"
#include "cli/report.h"

static const struct {
    const char *name;
    hs_bench_model *model;
    int size_divisor; // the --size option is divided by this
    hs_precision precision;
} CASES[] = {
    {"plate", hs_bench_plate, 1, HS_SINGLE},
    {"plate", hs_bench_plate, 1, HS_DOUBLE},
    {"few distinct cells", hs_bench_few_cells, 1, HS_DOUBLE},
    {"3D, one material", hs_bench_block, 1, HS_DOUBLE},
    {"steady", hs_bench_steady, 4, HS_DOUBLE},
};

static json_t *timing_json(const hs_bench_result *result) {
    return result->iterations
               ? json_pack("{sf sI}", "seconds", result->setup_seconds, "iterations", (json_int_t)result->iterations)
               : json_pack("{so}", "cell_updates_per_second", hs_json_number(result->rate));
}

static json_t *case_json(size_t index, const hs_bench_scaling *result) {
    json_t *object =
        json_pack("{ss so ss so so so}", "model", CASES[index].name, "cells",
                  hs_json_cells(result->alone.cells, result->alone.dimensions), "precision",
                  hs_precision_name(CASES[index].precision), "one_rank", timing_json(&result->alone), "all_ranks",
                  timing_json(&result->together), "efficiency", hs_json_number(result->efficiency));
    if (!result->depth) return object;
    return hs_json_set(object, "halo",
                       json_pack("{sI sI sf}", "depth", (json_int_t)result->depth, "bytes",
                                 (json_int_t)result->halo_bytes, "exchange_seconds", result->exchange_seconds));
}

static void print_case(size_t index, const hs_bench_scaling *result) {
    const hs_bench_result *alone = &result->alone, *together = &result->together;
    printf("%-19s %-16s %-7s", CASES[index].name, hs_cells_format(alone->cells, alone->dimensions).text,
           hs_precision_name(CASES[index].precision));
    if (result->depth)
        printf(" %9.2f %9.2f %9.0f%%  %d deep, %s, exchanged in %.2f ms\n", alone->rate / 1e9, together->rate / 1e9,
               100 * result->efficiency, (int)result->depth, hs_size_format((double)result->halo_bytes).text,
               1e3 * result->exchange_seconds);
    else
        printf(" %7.2f s %7.2f s %9.0f%%  %d and %d iterations\n", alone->setup_seconds, together->setup_seconds,
               100 * result->efficiency, (int)alone->iterations, (int)together->iterations);
    fflush(stdout);
}

hs_status hs_command_bench_ranks(const hs_options *options, hs_error *error) {
    const hs_rank_info rank_info = hs_comm_rank_info(options->request.comm);
    const bool prints = rank_info.rank == 0 && !options->json;
    hs_options on_device = *options;
    hs_device device;
    HS_TRY(hs_bench_take_device(&on_device.request, &device, error));
    if (prints)
        printf("On %s, in billions of cell updates a second\n\n%44s %9s %9s %10s  %s\n", device.description, "",
               "one rank", "all ranks", "efficiency", "halo");
    json_auto_t *cases = json_array();
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const hs_bench_case chosen = {CASES[i].model, options->size / CASES[i].size_divisor, CASES[i].precision};
        hs_bench_scaling result;
        const hs_status status = hs_bench_measure_scaling(&on_device.request, chosen, &result, error);
        if (status == HS_BAD_INPUT) hs_error_set(error, NULL, "try another --size: %s", error->message);
        HS_TRY(status);
        if (prints) print_case(i, &result);
        cases = hs_json_append(cases, case_json(i, &result));
    }
    if (rank_info.rank != 0 || !options->json) return HS_OK;
    return hs_json_print(json_pack("{ss ss si sO}", "device", device.id, "description", device.description, "ranks",
                                   rank_info.ranks, "scaling", cases),
                         error);
}
