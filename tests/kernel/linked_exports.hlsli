struct Base { uint16_t id; };
struct Item : Base { double weight; bool is_set; int2 pairs[2]; };
static int calls = 10;

export Item update(Item item, inout int restrict, row_major float2x3 rows, float2x3 columns) {
  item.weight = rows[0][2] + columns[0][2];
  item.is_set = !item.is_set;
  item.pairs[1].y = item.id;
  restrict += ++calls;
  return item;
}

export void reverse(float items[3], out float reversed[3]) {
  for (int i = 0; i < 3; ++i) reversed[i] = tan(items[2 - i]);
}

export void greet() { printf("\"%d%%\" %5.1f %s", -3, 2.5, 0); }
