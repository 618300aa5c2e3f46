// The emulator counts the device's resources itself, and LeakSanitizer cannot run in many containers.
const char *__asan_default_options(void);  // NOLINT(bugprone-reserved-identifier): the sanitizer's own hook
const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier)
    return "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=32";
}
