#include "flatten.h"

typedef struct TSTree TSTree;
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id; const TSTree *tree; } TSNode;
typedef struct { const void *tree; const void *id; uint32_t context[3]; } TSTreeCursor;

TSParser *ts_parser_new(void);
void ts_parser_delete(TSParser *);
bool ts_parser_set_language(TSParser *, const TSLanguage *);
void ts_parser_set_timeout_micros(TSParser *, uint64_t);
void ts_parser_set_cancellation_flag(TSParser *, const size_t *);
TSTree *ts_parser_parse_string(TSParser *, const TSTree *, const char *, uint32_t);
void ts_tree_delete(TSTree *);
TSNode ts_tree_root_node(const TSTree *);
bool ts_node_has_error(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_descendant_count(TSNode);
TSPoint ts_node_start_point(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

// Error recovery can take minutes on input that is far from the grammar.
static const uint64_t timeout_micros = 30 * 1000 * 1000;

// While a node's children are being visited, its next field holds its parent,
// which saves a stack.
static void copy_nodes(TSNode root, flat_tree *out) {
  uint32_t room = ts_node_descendant_count(root) + 1, count = 0, parent = 0, depth = 0;
  flat_node *nodes = winnow_arena_resize(NULL, room * sizeof *nodes);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  for (;;) {
    if (count == room) nodes = winnow_arena_resize(nodes, (room *= 2) * sizeof *nodes);
    TSNode node = ts_tree_cursor_current_node(&cursor);
    uint32_t at = count++;
    nodes[at] = (flat_node){
        ts_node_start_byte(node), ts_node_end_byte(node), parent, ts_node_start_point(node).row,
        ts_node_symbol(node),     ts_tree_cursor_current_field_id(&cursor),
    };
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      parent = at;
      if (++depth > out->depth) out->depth = depth;
      continue;
    }
    nodes[at].next = count;
    while (depth > 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      uint32_t above = nodes[parent].next;
      nodes[parent].next = count;
      parent = above;
      depth--;
    }
    if (depth == 0) {
      out->nodes = nodes;
      out->count = count;
      break;
    }
  }
  ts_tree_cursor_delete(&cursor);
}

flat_tree winnow_parse(const TSLanguage *language, const char *src, uint32_t size, arena *memory) {
  flat_tree out = {0};
  winnow_arena_enter(memory);
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  ts_parser_set_timeout_micros(parser, timeout_micros);
  if (memory) ts_parser_set_cancellation_flag(parser, winnow_arena_spent(memory));
  TSTree *tree = ts_parser_parse_string(parser, NULL, size ? src : "", size);
  if (tree) {
    TSNode root = ts_tree_root_node(tree);
    out.has_error = ts_node_has_error(root);
    if (memory) {
      copy_nodes(root, &out);
    } else {
      ts_tree_delete(tree);
    }
  }
  // A grammar's scanner has memory of its own.
  ts_parser_delete(parser);
  winnow_arena_leave();
  return out;
}
