/*
 * Reorders the functions and variables inside an object file that has a section for each. Linkers
 * place an object's sections in the order of their headers, so only the headers move, and no byte
 * of code changes. This needs no linker script and no particular linker.
 */
#ifndef PARTBENCH_BUILDS_ELF_SHUFFLE_H
#define PARTBENCH_BUILDS_ELF_SHUFFLE_H

#include <stdint.h>

#include "base/text.h"

/* Where a name sorts under a seed. Adding a name leaves the others in their order. */
uint64_t shuffle_rank(uint64_t seed, const char *name);
/* False, with nothing changed, unless it is a 64-bit ELF object in this machine's byte order. */
MUST_CHECK bool elf_shuffle(Text *object, uint64_t seed);

#endif
