executable('heatsim-windowless', dependencies: [cli, no_window, cuda_backend])
