// A parse makes an allocation for nearly every token, and with malloc those take
// a sixth of its time.

#include "arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

enum {
  // No structure of tree-sitter's needs more alignment than this.
  word = sizeof(size_t),
  // Larger blocks come from malloc.
  largest = 512,
  chunk_size = 1 << 20,
  // Fresh memory costs a fault for each page.
  kept_chunks = 16,
  // A parse stops once its pieces take this much.
  budget = 384 << 20,
};

// A piece is a chunk or a large block. The size of every block is in the word before it.
typedef struct piece {
  struct piece *previous, *next;
  size_t size;
} piece;

struct arena {
  // The first used of chunks are in use. Any further ones are among the pieces.
  char *chunks[kept_chunks];
  int used;
  char *at, *end;
  piece *pieces;
  size_t taken, is_spent;
  // freed holds a list for each size, linked through the blocks themselves.
  void *freed[largest / word + 1];
};

static _Thread_local arena *own;

// Tree-sitter's own allocator ends the process too.
static void *checked(void *memory, size_t size) {
  if (!memory && size > 0) {
    fprintf(stderr, "winnow: out of memory while parsing\n");
    abort();
  }
  return memory;
}

static void *add_piece(arena *a, size_t size) {
  piece *p = checked(malloc(sizeof *p + size), size);
  *p = (piece){NULL, a->pieces, size};
  if (a->pieces) a->pieces->previous = p;
  a->pieces = p;
  if ((a->taken += size) > budget) a->is_spent = 1;
  return p + 1;
}

static char *next_chunk(arena *a) {
  if (a->used == kept_chunks) return add_piece(a, chunk_size);
  char **chunk = &a->chunks[a->used++];
  return *chunk = *chunk ? *chunk : checked(malloc(chunk_size), chunk_size);
}

static void *allocate(size_t size) {
  arena *a = own;
  if (!a) return checked(malloc(size), size);
  if (size > largest) return add_piece(a, size);
  size = size ? (size + word - 1) / word * word : word;
  void *block = a->freed[size / word];
  if (block) {
    a->freed[size / word] = *(void **)block;
    return block;
  }
  if ((size_t)(a->end - a->at) < word + size) {
    a->at = next_chunk(a);
    a->end = a->at + chunk_size;
  }
  *(size_t *)a->at = size;
  block = a->at + word;
  a->at += word + size;
  return block;
}

static void release(void *block) {
  arena *a = own;
  if (!a || !block) {
    free(block);
    return;
  }
  size_t size = ((size_t *)block)[-1];
  if (size <= largest) {
    *(void **)block = a->freed[size / word];
    a->freed[size / word] = block;
    return;
  }
  piece *p = (piece *)block - 1;
  *(p->previous ? &p->previous->next : &a->pieces) = p->next;
  if (p->next) p->next->previous = p->previous;
  a->taken -= size;
  free(p);
}

static void *allocate_zeroed(size_t count, size_t size) {
  if (!own) return checked(calloc(count, size), count * size);
  return memset(allocate(count * size), 0, count * size);
}

void *winnow_arena_resize(void *block, size_t size) {
  if (!own) return checked(realloc(block, size), size);
  if (!block) return allocate(size);
  size_t old = ((size_t *)block)[-1];
  if (size <= old) return block;
  void *larger = memcpy(allocate(size), block, old);
  release(block);
  return larger;
}

void winnow_arena_install(void) { ts_set_allocator(allocate, allocate_zeroed, winnow_arena_resize, release); }

arena *winnow_arena_new(void) { return checked(calloc(1, sizeof(arena)), sizeof(arena)); }

const size_t *winnow_arena_spent(arena *a) { return &a->is_spent; }

void winnow_arena_enter(arena *a) { own = a; }

void winnow_arena_leave(void) { own = NULL; }

void winnow_arena_clear(arena *a) {
  for (piece *p = a->pieces, *next; p; p = next) {
    next = p->next;
    free(p);
  }
  a->used = 0;
  a->at = a->end = NULL;
  a->pieces = NULL;
  a->taken = a->is_spent = 0;
  memset(a->freed, 0, sizeof a->freed);
}

void winnow_arena_delete(arena *a) {
  winnow_arena_clear(a);
  for (int i = 0; i < kept_chunks; i++) free(a->chunks[i]);
  free(a);
}
