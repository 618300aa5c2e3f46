// View factors between the surfaces whose boundaries have `enclosure`. Their faces are grouped into *elements*, each on
// one boundary. Element i, of area A(i), has the exchange area S(i, j) = A(i) F(i, j) with element j, and the exchange
// area `open` with everything else. S is symmetric and not negative, and each row sums with `open` to the area.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    double area; // the sum of its faces' areas, m²
    double open; // m²; exactly zero in a closed cavity
    double centre[3];
    int32_t boundary;
    int32_t cavity; // the lowest element that it sees, directly or by way of others
} hs_view_element;

// All ranks have the same bits in it.
typedef struct hs_view_factors {
    hs_view_element *elements;
    int32_t count;
    struct hs_view_store *store; // private
} hs_view_factors;

// All ranks call this together. Destroy *factors even if it fails.
hs_status hs_view_factors_create(const hs_mesh *mesh, hs_view_factors **factors, hs_error *error);
void hs_view_factors_destroy(hs_view_factors *factors); // accepts null

// Returns the element of a patch's face at one of its cells, which may lie in the rank's margin.
// The patch's boundary must have `enclosure`. A boundary's faces on zmin and zmax of a plate are one open element.
int32_t hs_view_element_of(const hs_view_factors *factors, const hs_mesh *mesh, int64_t patch, int64_t cell);

// Gives S times a vector with a number for each element. The bits depend on neither the threads nor the processor.
void hs_view_factors_apply(const hs_view_factors *factors, const double *vector, double *product);
// Returns the multiplications in that product, and the bytes that the factors hold.
double hs_view_factors_work(const hs_view_factors *factors);
double hs_view_factors_bytes(const hs_view_factors *factors);
