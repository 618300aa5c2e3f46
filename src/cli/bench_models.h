// The models that the benchmarks run, as configs.
#pragma once

#include <stdio.h>

// Each writes a model of about size² cells, complete but for its precision.
typedef void hs_bench_model(FILE *config, int size);

hs_bench_model hs_bench_plate;     // one material
hs_bench_model hs_bench_few_cells; // three materials, with sources and a boundary that vary in time
hs_bench_model hs_bench_all_cells; // the same loads on a graded grid with cooled faces, so that no two cells are alike
hs_bench_model hs_bench_block;     // the same three in 3D
hs_bench_model hs_bench_few_cells_3d;
hs_bench_model hs_bench_all_cells_3d;
hs_bench_model hs_bench_boxes;  // a thousand boxes, for the time that setting up takes
hs_bench_model hs_bench_steady; // steel with a copper disc and a wooden bar, in a steady state
