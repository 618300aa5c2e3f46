// A program that links the library, and has settings of its own: a decimal comma, rounding upwards, traps, and a number
// of OpenMP threads. It runs each config in a thread, prints the summaries, and fails if a setting has changed.
#include <fenv.h>
#include <heatsim.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CONFIGS = 8, TRAPS = FE_INVALID | FE_DIVBYZERO, THREADS = 3 };

static void *simulate(void *config) {
    const char *const overrides[] = {"sources.core.power=1.5", NULL}, *summary = NULL;
    heatsim_simulation *simulation = NULL;
    omp_set_num_threads(THREADS);
    heatsim_status status = heatsim_open(config, overrides, 1, &simulation);
    for (int i = 0; i < 4 && !status; i++) {
        status = heatsim_advance(simulation, 0.125);
        if (!status) status = heatsim_set(simulation, "sources.core.power", i);
    }
    if (!status) status = heatsim_summary(simulation, &summary);
    char *text = strdup(status ? heatsim_error(simulation) : summary), half[8];
    heatsim_close(simulation);
    (void)snprintf(half, sizeof half, "%.1f", 0.5);
    const int is_unchanged = strcmp(half, "0,5") == 0 && fegetround() == FE_UPWARD && fegetexcept() == TRAPS &&
                             omp_get_max_threads() == THREADS;
    return is_unchanged ? text : NULL;
}

int main(int count, char **arguments) {
    pthread_t threads[MOST_CONFIGS + 1];
    if (count > MOST_CONFIGS || !setlocale(LC_ALL, "") || fesetround(FE_UPWARD) || feenableexcept(TRAPS) < 0) return 2;
    for (int i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, simulate, arguments[i])) return 2;
    for (int i = 1; i < count; i++) {
        void *text = NULL;
        if (pthread_join(threads[i], &text) || !text) return 1;
        puts(text);
    }
    return 0;
}
