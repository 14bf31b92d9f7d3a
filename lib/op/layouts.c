#include "op/layouts.h"

hlo_list hlo_layout_order(hlo_list layout)
{
    int count = 0;

    while (count < layout.count && layout.at[count] >= 0)
        count++;
    return (hlo_list){layout.at, count};
}

bool hlo_same_layout(hlo_list a, hlo_list b, int rank)
{
    hlo_list a_order = hlo_layout_order(a), b_order = hlo_layout_order(b);
    int marks = a.count - a_order.count;

    if (marks != b.count - b_order.count)
        return false;
    for (int i = 0; i < marks; i++)
        if (a.at[a_order.count + i] != b.at[b_order.count + i])
            return false;
    for (int i = 0; i < rank; i++) {
        int64_t in_a = i < a_order.count ? a.at[i] : rank - 1 - i;
        int64_t in_b = i < b_order.count ? b.at[i] : rank - 1 - i;
        if (in_a != in_b)
            return false;
    }
    return true;
}

bool hlo_is_plain_layout(hlo_list layout)
{
    return hlo_same_layout(layout, HLO_NO_LIST, layout.count);
}

hlo_list hlo_column_major_layout(int rank, int64_t *room)
{
    for (int i = 0; i < rank; i++)
        room[i] = rank - 1 - i;
    if (rank >= 2) {
        room[0] = rank - 2;
        room[1] = rank - 1;
    }
    return (hlo_list){room, rank};
}

static const char *opening_of(int64_t mark, bool follows_tile)
{
    if (mark == HLO_LAYOUT_TILE)
        return follows_tile ? "(" : "T(";
    return mark == HLO_LAYOUT_TAIL ? "L(" : "E(";
}

hlo_text hlo_layout_text(hlo_list layout, int rank)
{
    hlo_list order = hlo_layout_order(layout);
    hlo_text out = {"{"};
    const char *separator = "";
    int64_t mark = 0;

    for (int i = 0; i < (order.count ? order.count : rank); i++)
        hlo_append(out.text, sizeof out.text, "%s%" PRId64, i ? "," : "", hlo_list_or(order, i, rank - 1 - i));
    for (int i = order.count; i < layout.count; i++) {
        int64_t item = layout.at[i];
        if (item >= 0)
            hlo_append(out.text, sizeof out.text, "%s%" PRId64, separator, item);
        else if (item == HLO_LAYOUT_MERGE)
            hlo_append(out.text, sizeof out.text, "%s*", separator);
        separator = ",";
        if (item < HLO_LAYOUT_MERGE && item != HLO_LAYOUT_OPAQUE) {
            hlo_append(out.text, sizeof out.text, "%s%s", mark ? ")" : ":", opening_of(item, mark == HLO_LAYOUT_TILE));
            mark = item;
            separator = "";
        }
    }
    hlo_append(out.text, sizeof out.text, mark ? ")}" : "}");
    return out;
}

hlo_list hlo_next_layout(hlo_list *layouts)
{
    if (layouts->count == 0)
        return HLO_NO_LIST;

    hlo_list layout = {layouts->at + 1, (int)hlo_clamp(0, layouts->at[0], layouts->count - 1)};
    *layouts = (hlo_list){layout.at + layout.count, layouts->count - 1 - layout.count};
    return layout;
}

hlo_list hlo_layout_at(hlo_list layouts, size_t index)
{
    for (; index > 0 && layouts.count > 0; index--)
        hlo_next_layout(&layouts);
    return hlo_next_layout(&layouts);
}
