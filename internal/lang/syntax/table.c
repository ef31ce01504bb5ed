// A grammar keeps most rows of its parse table as lists, which save room and are
// searched at every step. With all rows spelled out, a parse takes a tenth less time.

#include <stdlib.h>
#include <string.h>

#include "flatten.h"

// The binary interface that generated grammars have, in this version. Only the table's part is named.
enum { known_version = 14 };
struct TSLanguage {
  uint32_t version, symbols, other_counts[3], states, spelled_states, last_counts[2];
  uint16_t longest_alias;
  const uint16_t *rows;
  // A list is a count of groups. Each is a value, a count of symbols, and the symbols.
  const uint16_t *lists;
  const uint32_t *list_starts;
  const void *rest[21];
};

const TSLanguage *winnow_spell_out(const TSLanguage *language) {
  if (language->version != known_version) return language;
  size_t width = language->symbols;
  TSLanguage *copy = calloc(1, sizeof *copy + language->states * width * sizeof(uint16_t));
  if (!copy) return language;
  uint16_t *rows = (uint16_t *)(copy + 1);
  memcpy(rows, language->rows, language->spelled_states * width * sizeof *rows);
  for (size_t state = language->spelled_states; state < language->states; state++) {
    const uint16_t *at = language->lists + language->list_starts[state - language->spelled_states];
    for (uint16_t groups = *at++; groups > 0; groups--) {
      uint16_t value = *at++;
      for (uint16_t count = *at++; count > 0; count--) rows[state * width + *at++] = value;
    }
  }
  *copy = *language;
  copy->rows = rows;
  copy->spelled_states = language->states;
  return copy;
}
