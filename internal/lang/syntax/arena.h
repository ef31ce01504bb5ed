#ifndef WINNOW_ARENA_H
#define WINNOW_ARENA_H

#include <stddef.h>

// An arena serves one parse at a time, and keeps some of its memory for the next.
typedef struct arena arena;

// Makes tree-sitter allocate through this file. Call it once, before any parser is made.
void winnow_arena_install(void);

arena *winnow_arena_new(void);
void winnow_arena_delete(arena *);

// Returns a flag that is set once the parse has taken more memory than it may.
const size_t *winnow_arena_spent(arena *);

// From enter to leave, all that tree-sitter allocates on this thread comes from the arena.
void winnow_arena_enter(arena *);
void winnow_arena_leave(void);
void *winnow_arena_resize(void *block, size_t size);

// Frees every block at once, so a tree need not be taken apart node by node.
void winnow_arena_clear(arena *);

#endif
