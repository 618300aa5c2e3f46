// `heatsim import hotspot` and `heatsim export hotspot`. They parse their own words, since HotSpot's flags are words
// with one dash.
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/warnings.h"
#include "config/config.h"
#include "hotspot/hotspot.h"

#include <glib.h>
#include <strings.h>

typedef struct {
    hs_pool pool;
    const char **words; // those that are left
    int count;
    const char *output;
    bool transient, force, json;
} conversion;

static void release(conversion *job) {
    hs_pool_free(&job->pool);
}

// `has_flags` tells an import, in which each word with one dash takes the next as its value.
static hs_status parse(const hs_options *options, const char *verb, bool has_flags, conversion *job, hs_error *error) {
    char *const *word = options->words;
    if (!*word || strcasecmp(*word, "hotspot") != 0)
        return HS_REJECT(error, NULL, "`heatsim %s` needs a format, and the only one is hotspot", verb);
    HS_POOL_NEW(&job->pool, job->words, g_strv_length(options->words), error);
    while (*++word) {
        bool *toggle = strcmp(*word, "--force") == 0                    ? &job->force
                       : strcmp(*word, "--json") == 0                   ? &job->json
                       : has_flags && strcmp(*word, "--transient") == 0 ? &job->transient
                                                                        : NULL;
        if (toggle) {
            *toggle = true;
            continue;
        }
        const bool is_output = has_flags && (strcmp(*word, "-o") == 0 || strcmp(*word, "--output") == 0);
        if (!is_output && g_str_has_prefix(*word, "--"))
            return HS_REJECT(error, NULL, "`heatsim %s hotspot` does not take %s (see heatsim --help)", verb, *word);
        if (has_flags && **word == '-' && !word[1]) return HS_REJECT(error, NULL, "%s needs a value", *word);
        if (is_output && job->output)
            return HS_REJECT(error, NULL,
                             "-o is given twice. Here it names the config, and not HotSpot's trace, which `heatsim "
                             "export hotspot` writes");
        if (has_flags && !is_output) job->words[job->count++] = *word;
        if (has_flags && **word != '-') continue;
        const char *value = hs_path_expand_home(has_flags ? *++word : *word, &job->pool);
        if (!value) return HS_OUT_OF_MEMORY(error);
        *(is_output ? &job->output : &job->words[job->count++]) = value;
    }
    return HS_OK;
}

static json_t *path_json(const char *path) {
    g_autofree char *text = g_filename_display_name(path);
    return json_string(text);
}

hs_status hs_command_import(const hs_options *options, hs_error *error) {
    HS_SCOPED(release) conversion job = {0};
    HS_TRY(parse(options, "import", true, &job, error));
    if (!job.output || !*job.output) return HS_REJECT(error, NULL, "name the config to write, as in -o chip.cfg");
    const hs_hotspot_import request = {job.words, job.count, job.output, job.transient, job.force};
    hs_hotspot_imported made;
    HS_TRY(hs_hotspot_import_files(&request, &(hs_warnings){hs_print_warning, NULL}, &job.pool, &made, error));
    if (job.json)
        return hs_json_print(json_pack("{so so sI sI sI sI}", "config", path_json(job.output), "powers",
                                       path_json(made.powers_file), "blocks", (json_int_t)made.blocks, "layers",
                                       (json_int_t)made.layers, "intervals", (json_int_t)made.intervals, "cells",
                                       (json_int_t)made.cells),
                             error);
    g_autofree char *quoted = strpbrk(job.output, " '\"$&;()*?`\\<>|") ? g_shell_quote(job.output) : NULL;
    printf(
        "Wrote %s and %s.\nBlocks: %lld. Layers: %lld. Intervals: %lld. Cells: %lld.\nRun it with `heatsim run %s`.\n",
        job.output, made.powers_file, (long long)made.blocks, (long long)made.layers, (long long)made.intervals,
        (long long)made.cells, quoted ? quoted : job.output);
    return HS_OK;
}

hs_status hs_command_export(const hs_options *options, hs_error *error) {
    HS_SCOPED(release) conversion job = {0};
    HS_TRY(parse(options, "export", false, &job, error));
    if (job.count != 2 || !*job.words[1])
        return HS_REJECT(error, NULL, "`heatsim export hotspot` needs a result, and then the file to write");
    hs_hotspot_exported made;
    HS_TRY(hs_hotspot_export_file(job.words[0], job.words[1], job.force, &made, error));
    if (job.json)
        return hs_json_print(json_pack("{so sI sI}", "file", path_json(job.words[1]), "blocks", (json_int_t)made.blocks,
                                       "intervals", (json_int_t)made.intervals),
                             error);
    printf("Wrote %s, as HotSpot's %s.\n", job.words[1], made.intervals ? "temperature trace" : "steady file");
    return HS_OK;
}
