// `heatsim devices --test`: runs the kernel tests on each GPU, and reports the results.
#include "cli/selftest.h"

#include "cli/commands.h"
#include "cli/report.h"
#include "cli/warnings.h"

static const char *const OUTCOMES[] = {[HS_TEST_SAME_BITS] = "same bits",
                                       [HS_TEST_WITHIN_TOLERANCE] = "within tolerance",
                                       [HS_TEST_DIFFERENT] = "different",
                                       [HS_TEST_SKIPPED] = "skipped"};
static const hs_warnings PRINT_WARNINGS = {hs_print_warning, NULL};

typedef struct {
    const hs_options *options;
    hs_device device; // under test
    json_t *results;
    int tested_gpus, differences;
} test_log;

static void print_result(const hs_test_result *result) {
    const char *no_rate = result->outcome == HS_TEST_SKIPPED ? "(the card has too little shared memory for it)" : "";
    printf("%-22s %-16s %-7s %-17s %s\n", result->family, hs_cells_format(result->cells, result->dimensions).text,
           hs_precision_name(result->precision), OUTCOMES[result->outcome],
           isfinite(result->rate) ? hs_rate_format(result->rate).text : no_rate);
    fflush(stdout);
}

static void note_result(void *context, const hs_test_result *result) {
    test_log *log = context;
    log->differences += result->outcome == HS_TEST_DIFFERENT;
    if (!log->options->json) print_result(result);
    log->results = hs_json_append(log->results,
                                  json_pack("{ss ss so ss ss so}", "device", log->device.id, "family", result->family,
                                            "cells", hs_json_cells(result->cells, result->dimensions), "precision",
                                            hs_precision_name(result->precision), "result", OUTCOMES[result->outcome],
                                            "cell_updates_per_second", hs_json_number(result->rate)));
}

static hs_status test_gpu(test_log *log, hs_error *error) {
    hs_test_plan plan = {log->device.placement.device, log->options->size, &PRINT_WARNINGS, note_result, log};
    if (!log->options->json)
        printf("%sOn %s\n\n%-22s %-16s %-7s %-17s %s\n", log->tested_gpus ? "\n" : "", log->device.description,
               "kernels", "cells", "", "against the CPU", "cell updates a second");
    log->tested_gpus++;
    if (!plan.size) HS_TRY(hs_test_choose_size(plan.gpu, &plan.size, error));
    HS_TRY(hs_test_stencils(&plan, error));
    return hs_test_solvers(&plan, error);
}

static hs_status test_gpus(test_log *log, hs_error *error) {
    const hs_options *options = log->options;
    hs_error why_not = {""};
    HS_TRY(hs_device_init(options->request.threads, HS_DOUBLE, hs_comm_rank_info(NULL), &log->device, error));
    const hs_gpu_order gpus = hs_device_list_gpus(options->request.device.index, log->device.rank_info, &why_not);
    for (int k = 0; k < gpus.count; k++) {
        if (hs_device_try_gpu(gpus.first + k, HS_DOUBLE, &PRINT_WARNINGS, &log->device, &why_not)) {
            if (test_gpu(log, error) != HS_OK) return HS_FAILED;
        } else if (gpus.count > 1) {
            hs_warn(&PRINT_WARNINGS, NULL, "not tested: %s", why_not.message);
        }
    }
    return log->tested_gpus ? HS_OK : HS_REJECT(error, NULL, "there is no GPU to test: %s", why_not.message);
}

hs_status hs_command_test_devices(const hs_options *options, hs_error *error) {
    if (options->request.device.kind == HS_DEVICE_CPU)
        return HS_REJECT(error, NULL, "--test compares a GPU with the CPU; give --device cuda:N, or no --device");
    test_log log = {options, .results = json_array()};
    hs_status status = test_gpus(&log, error);
    if (status == HS_OK && options->json)
        status = hs_json_print(json_pack("{sb sO}", "passed", !log.differences, "tests", log.results), error);
    json_decref(log.results);
    HS_TRY(status);
    if (log.differences)
        return HS_FAIL(error, "the GPU differs from the CPU in %d of these tests; use --device cpu, and report this",
                       log.differences);
    if (!options->json) puts("\nEvery kernel that ran agrees with the CPU.");
    return HS_OK;
}
