#include "revert/string-view.h"

StringView string_view_trim(StringView view, const char *set) {
        for (; view.size > 0 && view.data[0] && strchr(set, view.data[0]); view.size--)
                view.data++;
        while (view.size > 0 && view.data[view.size - 1] && strchr(set, view.data[view.size - 1]))
                view.size--;
        return view;
}
