#include "cli/options.h"

#include "config/config.h"
#include "io/model_picture.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static hs_status print_help(const hs_options *options, hs_error *error) {
    (void)options, (void)error;
    fputs(
        "heatsim solves heat conduction, on the CPU or on a GPU.\n"
        "\n"
        "  heatsim run CONFIG      solve a model, and write its results\n"
        "      --set KEY=VALUE     override or add a setting, as in --set 'domain.cells=[512,512]'\n"
        "      -o, --output FILE   the result file (default: output.file, or output/NAME.h5)\n"
        "      --device DEVICE     auto (whichever will finish first), cpu, cuda or cuda:N\n"
        "      --threads N         CPU threads (default: one for each core)\n"
        "      --estimate          estimate the error of a given grid; one that heatsim chooses always has that\n"
        "      --resume            continue from the last checkpoint\n"
        "      --set-aside         start again, and keep an unfinished result under another name\n"
        "      --force             replace an unfinished result, or a file that is no result\n"
        "      --view              watch it in a window; with --paused, it waits at the start\n"
        "      --quiet             show no progress\n"
        "      --progress-json     give progress as lines of JSON, for another program to show\n"
        "  heatsim check CONFIG    report a model's grid, step, memory and slips, without solving it; takes --set,\n"
        "                          --device, --threads, and --no-driver to leave the GPUs alone\n"
        "      --picture FILE      draw the model, as a .png, .pdf or .svg\n"
        "  heatsim view [CONFIG]   run and edit a model in a window, or choose an example; takes --set, --device and\n"
        "                          --threads\n"
        "  heatsim view RESULT.h5  replay a result, also during its run; both take --paused\n"
        "  heatsim example [NAME]  list the examples, or write one into this folder\n"
        "  heatsim paraview RESULT write the .xdmf2 file that ParaView opens, as a run does\n"
        "  heatsim import hotspot -c FILE -f FLOORPLAN -p TRACE [-KEY VALUE]... -o CONFIG\n"
        "                          write a config from HotSpot's flags and files; --force replaces an earlier one\n"
        "      --transient         follow the power trace, in place of a steady run at its mean\n"
        "  heatsim export hotspot RESULT FILE\n"
        "                          write the blocks' temperatures as HotSpot's steady file or trace; takes --force\n"
        "  heatsim extrapolate FILE  estimate the errors of values from three grids, given as JSON\n"
        "  heatsim devices         list the CPU and the GPUs; with --no-driver, the CPU alone\n"
        "  heatsim devices --test  compare each GPU's kernels with the CPU, and time them; takes --device and --size\n"
        "  heatsim materials       list the built-in materials\n"
        "  heatsim bench           measure speed; takes --device, --threads and --size N (default 8192)\n"
        "  heatsim --version\n"
        "\n"
        "Under mpirun or srun, run, check and bench spread a model over the ranks.\n"
        "With --json, a command prints one JSON object and nothing else.\n"
        "Exit codes: 0 done; 1 failure; 2 bad input; 128 + the signal when interrupted.\n",
        stdout);
    return HS_OK;
}

static hs_status print_version(const hs_options *options, hs_error *error) {
    (void)options, (void)error;
    puts("heatsim " HS_VERSION);
    return HS_OK;
}

enum {
    SET = 256,
    DEVICE,
    THREADS,
    SIZE,
    ESTIMATE,
    PICTURE,
    RESUME,
    SET_ASIDE,
    FORCE,
    VIEW,
    PAUSED,
    JSON,
    QUIET,
    PROGRESS,
    TEST,
    NO_DRIVER
};
enum { MAX_THREADS = 4096, MIN_BENCH_SIZE = 64, DEFAULT_BENCH_SIZE = 8192, MAX_BENCH_SIZE = 65536 };

static const struct option FLAGS[] = {
    {"set", required_argument, NULL, SET},
    {"output", required_argument, NULL, 'o'},
    {"device", required_argument, NULL, DEVICE},
    {"threads", required_argument, NULL, THREADS},
    {"size", required_argument, NULL, SIZE},
    {"estimate", no_argument, NULL, ESTIMATE},
    {"picture", required_argument, NULL, PICTURE},
    {"resume", no_argument, NULL, RESUME},
    {"set-aside", no_argument, NULL, SET_ASIDE},
    {"force", no_argument, NULL, FORCE},
    {"view", no_argument, NULL, VIEW},
    {"paused", no_argument, NULL, PAUSED},
    {"json", no_argument, NULL, JSON},
    {"quiet", no_argument, NULL, QUIET},
    {"progress-json", no_argument, NULL, PROGRESS},
    {"test", no_argument, NULL, TEST},
    {"no-driver", no_argument, NULL, NO_DRIVER},
    {"help", no_argument, NULL, 'h'},
    {0},
};

typedef struct {
    const char *name;
    hs_command *command;
    hs_rank_use ranks;
    const char *operand; // what the operand is, for messages; null if the command takes none
    const char *flags;   // the flags that it accepts, each followed by a space; null if it parses its own
} command_entry;

static const command_entry COMMANDS[] = {
    {"run", hs_command_run, HS_ON_ALL_RANKS, "a config file",
     "--set --output --device --threads --estimate --resume --set-aside --force --view --paused --json --quiet "
     "--progress-json --help "},
    {"check", hs_command_check, HS_ON_ALL_RANKS, "a config file",
     "--set --device --threads --no-driver --picture --json --help "},
    {"view", hs_command_view, HS_ON_FIRST_RANK, "a config file or a result",
     "--set --device --threads --paused --help "},
    {"example", hs_command_example, HS_ON_FIRST_RANK, "a name", "--json --help "},
    {"paraview", hs_command_paraview, HS_ON_FIRST_RANK, "a result", "--help "},
    {"import", hs_command_import, HS_ON_FIRST_RANK, NULL, NULL},
    {"export", hs_command_export, HS_ON_FIRST_RANK, NULL, NULL},
    {"extrapolate", hs_command_extrapolate, HS_WITHOUT_MPI, "a JSON file", "--json --help "},
    {"measure", hs_command_measure, HS_WITHOUT_MPI, "a config file", "--set --help "},
    {"devices", hs_command_devices, HS_WITHOUT_MPI, NULL, "--test --device --size --no-driver --json --help "},
    {"materials", hs_command_materials, HS_WITHOUT_MPI, NULL, "--json --help "},
    {"bench", hs_command_bench, HS_ON_ALL_RANKS, NULL, "--device --threads --size --json --help "},
    {"help", print_help, HS_WITHOUT_MPI, NULL, ""},
    {"--help", print_help, HS_WITHOUT_MPI, NULL, ""},
    {"-h", print_help, HS_WITHOUT_MPI, NULL, ""},
    {"--version", print_version, HS_WITHOUT_MPI, NULL, ""},
};

static hs_status parse_count(const char *flag, int least, int most, int *count, hs_error *error) {
    char *end = NULL;
    const long number = strtol(optarg, &end, 10);
    if (end == optarg || *end || number < least || number > most)
        return HS_REJECT(error, NULL, "%s takes a whole number from %d to %d, not \"%s\"", flag, least, most, optarg);
    *count = (int)number;
    return HS_OK;
}

// Accepts the same devices as a config, and also auto:N, which means auto with cuda:N as the only GPU.
static hs_status parse_device(hs_device_choice *device, hs_error *error) {
    char gpu[32] = "";
    if (strncasecmp(optarg, "auto:", 5) == 0) snprintf(gpu, sizeof gpu, "cuda:%s", optarg + 5);
    if (hs_device_parse(gpu, NULL, device, error) != HS_OK)
        return hs_device_parse(optarg, &(hs_origin){.setting = "--device"}, device, error);
    device->kind = HS_DEVICE_AUTO;
    return HS_OK;
}

static hs_status apply_flag(int flag, hs_options *options, hs_error *error) {
    hs_request *request = &options->request;
    request->estimate |= flag == ESTIMATE;
    request->resume |= flag == RESUME;
    options->set_aside |= flag == SET_ASIDE;
    options->force |= flag == FORCE;
    options->view |= flag == VIEW;
    options->paused |= flag == PAUSED;
    options->json |= flag == JSON;
    options->quiet |= flag == QUIET;
    options->progress |= flag == PROGRESS;
    options->test |= flag == TEST;
    request->no_driver |= flag == NO_DRIVER;
    switch (flag) {
    case SET:
        request->overrides[request->override_count++] = optarg;
        return HS_OK;
    case 'o':
        request->output = optarg;
        return *optarg ? HS_OK : HS_REJECT(error, NULL, "-o needs a file name");
    case DEVICE:
        request->has_device = true;
        return parse_device(&request->device, error);
    case THREADS:
        return parse_count("--threads", 1, MAX_THREADS, &request->threads, error);
    case SIZE:
        return parse_count("--size", MIN_BENCH_SIZE, MAX_BENCH_SIZE, &options->size, error);
    case PICTURE:
        options->picture = optarg;
        return hs_model_picture_check_name(optarg, error);
    case 'h':
        options->command = print_help;
        options->ranks = HS_WITHOUT_MPI;
        return HS_OK;
    default:
        return HS_OK;
    }
}

static const char *flag_name(int flag) {
    for (const struct option *entry = FLAGS; entry->name; entry++)
        if (entry->val == flag) return entry->name;
    return NULL;
}

static hs_status parse_flags(const command_entry *command, int count, char **arguments, hs_options *options,
                             hs_error *error) {
    const hs_request *request = &options->request;
    opterr = 0;
    for (int flag = 0; (flag = getopt_long(count, arguments, ":o:h", FLAGS, NULL)) != -1;) {
        if (flag == ':') return HS_REJECT(error, NULL, "%s needs a value", arguments[optind - 1]);
        const char *name = flag_name(flag), letter[] = {'-', (char)optopt, '\0'};
        char spelt[32];
        snprintf(spelt, sizeof spelt, "--%s ", name ? name : "?");
        if (!strstr(command->flags, spelt))
            return HS_REJECT(error, NULL, "`heatsim %s` does not take %s%s; it takes %s(see heatsim --help)",
                             command->name, name ? "--" : "",
                             name                     ? name
                             : optopt && optopt < SET ? letter
                                                      : arguments[optind - 1],
                             command->flags);
        HS_TRY(apply_flag(flag, options, error));
    }
    if (request->resume && options->force) return HS_REJECT(error, NULL, "--resume and --force exclude each other");
    if (options->set_aside && (request->resume || options->force))
        return HS_REJECT(error, NULL, "--set-aside and --%s exclude each other", request->resume ? "resume" : "force");
    if (options->paused && options->command == hs_command_run && !options->view)
        return HS_REJECT(error, NULL, "--paused needs --view");
    if (options->test && request->no_driver) return HS_REJECT(error, NULL, "--test and --no-driver exclude each other");
    if (options->command == hs_command_devices && !options->test && (request->has_device || options->size))
        return HS_REJECT(error, NULL, "`heatsim devices` takes --device and --size only with --test");
    return HS_OK;
}

static void pass_words_on(char **words, hs_options *options) {
    options->words = words;
    for (; *words; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) (void)apply_flag('h', options, NULL);
}

hs_status hs_options_parse(int count, char **arguments, hs_pool *pool, hs_options *options, hs_error *error) {
    static const char *const CHOICES =
        "the commands are run, check, view, example, paraview, import, export, extrapolate, devices, "
        "materials and bench (see heatsim --help)";
    if (count < 2) return HS_REJECT(error, NULL, "no command; %s", CHOICES);
    const command_entry *command = NULL;
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++)
        if (strcmp(arguments[1], COMMANDS[i].name) == 0) command = &COMMANDS[i];
    if (!command) return HS_REJECT(error, NULL, "unknown command \"%s\"; %s", arguments[1], CHOICES);

    *options = (hs_options){.command = command->command,
                            .ranks = command->ranks,
                            .request.device = {HS_DEVICE_AUTO, HS_UNSET},
                            .size = command->command == hs_command_bench ? DEFAULT_BENCH_SIZE : 0};
    if (!command->flags) {
        pass_words_on(arguments + 2, options);
        return HS_OK;
    }
    hs_request *request = &options->request;
    HS_POOL_NEW(pool, request->overrides, count, error);
    HS_TRY(parse_flags(command, count - 1, arguments + 1, options, error));
    if (options->command == print_help) return HS_OK;

    int next = optind + 1;
    if (command->operand && next < count) request->config = arguments[next++];
    if (command->operand && !request->config && options->command != hs_command_example &&
        options->command != hs_command_view)
        return HS_REJECT(error, NULL, "`heatsim %s` needs %s", command->name, command->operand);
    if (next < count)
        return HS_REJECT(error, NULL, "`heatsim %s` did not expect \"%s\"", command->name, arguments[next]);
    // A shell does not expand ~ inside quotes, or in --output=~/a.h5.
    if (request->config && !(request->config = hs_path_expand_home(request->config, pool)))
        return HS_OUT_OF_MEMORY(error);
    if (options->picture && !(options->picture = hs_path_expand_home(options->picture, pool)))
        return HS_OUT_OF_MEMORY(error);
    if (request->output && !(request->output = hs_path_expand_home(request->output, pool)))
        return HS_OUT_OF_MEMORY(error);
    return HS_OK;
}
