/* Throttles a chip: its core runs at full power unless the junction is too hot. */
#include <heatsim.h>
#include <stdio.h>

static heatsim_status throttle(heatsim_simulation *chip) {
    heatsim_status status = HEATSIM_OK;
    for (int i = 0; i < 200 && !status; i++) {
        double junction = 0;
        status = heatsim_get(chip, "probes.junction", &junction);
        if (!status) status = heatsim_set(chip, "sources.core.power", junction < 70 ? 40 : 5);
        if (!status) status = heatsim_advance(chip, 0.01);
        if (!status) printf("%g %g\n", heatsim_time(chip), junction);
    }
    return status;
}

int main(int count, char **arguments) {
    heatsim_simulation *chip = NULL;
    heatsim_status status = heatsim_open(count > 1 ? arguments[1] : "die.cfg", NULL, 0, &chip);
    if (!status) status = throttle(chip);
    for (const char *text; (text = heatsim_next_warning(chip));) fprintf(stderr, "warning: %s\n", text);
    if (status) fprintf(stderr, "error: %s\n", heatsim_error(chip));
    heatsim_close(chip);
    return (int)status;
}
