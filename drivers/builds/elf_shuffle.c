#include "builds/elf_shuffle.h"

#include <string.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/rng.h"

/* From the System V ABI. Not every system that compiles this has <elf.h>. */
typedef struct {
    char ident[16];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, phoff, shoff;
    uint32_t flags;
    uint16_t ehsize, phentsize, phnum, shentsize, shnum, shstrndx;
} ElfHeader;

typedef struct {
    uint32_t name, type;
    uint64_t flags, addr, offset, size;
    uint32_t link, info;
    uint64_t addralign, entsize;
} ElfSection;

typedef struct {
    uint32_t name;
    uint8_t info, other;
    uint16_t shndx;
    uint64_t value, size;
} ElfSymbol;

enum { ET_REL = 1, SHT_SYMTAB = 2, SHT_RELA = 4, SHT_REL = 9, SHF_GROUP = 0x200 };

/* A section that moves, and the section of its relocations or 0. */
typedef struct {
    uint64_t rank;
    uint32_t section;
    uint32_t relocations;
} Unit;

uint64_t shuffle_rank(uint64_t seed, const char *name)
{
    Rng rng = rng_seeded(digest_string(digest_int(DIGEST_START, (int64_t)seed), name));
    return rng_next(&rng);
}

static bool is_inside(const Text *object, uint64_t offset, uint64_t size)
{
    return offset <= object->length && size <= object->length - offset;
}

static bool has_relocations(const ElfSection *section)
{
    return section->type == SHT_RELA || section->type == SHT_REL;
}

/* A copy of the section headers, or NULL. Over 65279 sections have a shnum of 0. */
static ElfSection *read_sections(const Text *object, ElfHeader *header)
{
    if (object->length < sizeof *header || !str_starts_with(text_string(object), "\177ELF\2"))
        return NULL;
    memcpy(header, object->data, sizeof *header);
    const size_t size = header->shnum * sizeof(ElfSection);
    if (header->type != ET_REL || header->shentsize != sizeof(ElfSection) ||
        header->shstrndx >= header->shnum || !is_inside(object, header->shoff, size))
        return NULL;
    ElfSection *sections = mem_alloc(header->shnum, sizeof *sections);
    memcpy(sections, object->data + header->shoff, size);
    bool sound = true;
    for (const ElfSection *at = sections; sound && at < sections + header->shnum; at++) {
        sound = at->link < header->shnum && (!has_relocations(at) || at->info < header->shnum) &&
                (at->type != SHT_SYMTAB || is_inside(object, at->offset, at->size)) &&
                is_inside(object, sections[header->shstrndx].offset, at->name);
    }
    if (sound)
        return sections;
    return NULL;
}

/* A group lists its members by index, so they stay where they are. */
static bool can_move(const ElfSection *section, const char *name)
{
    return (section->flags & SHF_GROUP) == 0 &&
           (str_starts_with(name, ".text.") || str_starts_with(name, ".rodata.") ||
            str_starts_with(name, ".data.") || str_starts_with(name, ".bss."));
}

static int compare_ranks(const void *a, const void *b)
{
    const Unit *first = a;
    const Unit *second = b;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return (first->section > second->section) - (first->section < second->section);
}

/*
 * The array of each section's new index. Relocations follow their section, because GNU ld
 * takes a section in as soon as it meets either.
 */
static uint32_t *choose_places(const ElfSection *sections, uint32_t count, const char *names,
                               uint64_t seed)
{
    Unit *units = mem_alloc(count, sizeof *units);
    bool *moves = mem_alloc(count, sizeof *moves);
    uint32_t *places = mem_alloc(count, sizeof *places);
    for (uint32_t i = 1; i < count; i++) {
        places[i] = i;
        moves[i] = can_move(&sections[i], names + sections[i].name);
        if (moves[i])
            units[i] = (Unit){.rank = shuffle_rank(seed, names + sections[i].name), .section = i};
    }
    for (uint32_t i = 1; i < count; i++) {
        Unit *unit = &units[has_relocations(&sections[i]) ? sections[i].info : 0];
        if (unit->section != 0 && unit->relocations == 0 && !moves[i]) {
            unit->relocations = i;
            moves[i] = true;
        }
    }
    qsort(units, count, sizeof *units, compare_ranks);
    uint32_t place = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t pair[] = {units[i].section, units[i].relocations};
        for (size_t p = 0; p < COUNT_OF(pair) && pair[p] != 0; p++) {
            while (!moves[place])
                place++;
            places[pair[p]] = place++;
        }
    }
    return places;
}

static void renumber_symbols(char *table, uint64_t size, const uint32_t *places, uint32_t count)
{
    for (uint64_t at = 0; at + sizeof(ElfSymbol) <= size; at += sizeof(ElfSymbol)) {
        ElfSymbol symbol;
        memcpy(&symbol, table + at, sizeof symbol);
        if (symbol.shndx < count)
            symbol.shndx = (uint16_t)places[symbol.shndx];
        memcpy(table + at, &symbol, sizeof symbol);
    }
}

bool elf_shuffle(Text *object, uint64_t seed)
{
    ElfHeader header;
    ElfSection *sections = read_sections(object, &header);
    if (sections == NULL)
        return false;
    const char *names = object->data + sections[header.shstrndx].offset;
    uint32_t *places = choose_places(sections, header.shnum, names, seed);
    for (uint32_t i = 0; i < header.shnum; i++) {
        ElfSection *section = &sections[i];
        section->link = places[section->link];
        if (has_relocations(section))
            section->info = places[section->info];
        if (section->type == SHT_SYMTAB)
            renumber_symbols(object->data + section->offset, section->size, places, header.shnum);
        memcpy(object->data + header.shoff + places[i] * sizeof *section, section, sizeof *section);
    }
    return true;
}
