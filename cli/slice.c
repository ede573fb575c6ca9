#include "slice.h"

Slice slice_trim(Slice slice, const char *set) {
        for (; slice.size > 0 && slice.data[0] && strchr(set, slice.data[0]); slice.size--)
                slice.data++;
        while (slice.size > 0 && slice.data[slice.size - 1] && strchr(set, slice.data[slice.size - 1]))
                slice.size--;
        return slice;
}
