#ifndef WINNOW_FLATTEN_H
#define WINNOW_FLATTEN_H

#include <stdbool.h>
#include <stdint.h>

#include "arena.h"

// The part of tree-sitter's API that this package calls. Its header lives in
// another Go module, where cgo cannot include it from.
typedef struct TSLanguage TSLanguage;
typedef struct TSParser TSParser;

uint32_t ts_language_symbol_count(const TSLanguage *);
const char *ts_language_symbol_name(const TSLanguage *, uint16_t);
int ts_language_symbol_type(const TSLanguage *, uint16_t);
uint32_t ts_language_field_count(const TSLanguage *);
const char *ts_language_field_name_for_id(const TSLanguage *, uint16_t);

const TSLanguage *tree_sitter_python(void);
const TSLanguage *tree_sitter_javascript(void);
const TSLanguage *tree_sitter_typescript(void);
const TSLanguage *tree_sitter_tsx(void);
const TSLanguage *tree_sitter_c_sharp(void);
const TSLanguage *tree_sitter_java(void);
const TSLanguage *tree_sitter_kotlin(void);
const TSLanguage *tree_sitter_php(void);
const TSLanguage *tree_sitter_ruby(void);
const TSLanguage *tree_sitter_rust(void);
const TSLanguage *tree_sitter_swift(void);

// Returns the same grammar in a form that parses faster, and takes some megabytes. It is never freed.
const TSLanguage *winnow_spell_out(const TSLanguage *);

// flat_node mirrors node in syntax.go.
typedef struct {
  uint32_t start, end, next, row;
  uint16_t kind, field;
} flat_node;

typedef struct {
  flat_node *nodes; // in preorder, in the arena
  uint32_t count;
  uint32_t depth;
  bool has_error;
} flat_tree;

// winnow_parse parses src and, given an arena, copies the whole tree out.
flat_tree winnow_parse(const TSLanguage *, const char *src, uint32_t size, arena *);

#endif
