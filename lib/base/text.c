#include "base/text.h"

size_t text_decode(const char *s, size_t size, uint32_t *ret) {
        static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
        const unsigned char *p = (const unsigned char *) s;
        uint32_t c;
        size_t n;

        if (size == 0)
                return 0;
        if (p[0] < 0x80) {
                *ret = p[0];
                return 1;
        }

        n = p[0] >= 0xF0 ? 4 : p[0] >= 0xE0 ? 3 : 2;
        if (p[0] < 0xC0 || p[0] > 0xF4 || n > size)
                return 0;

        c = p[0] & (0x7Fu >> n);
        for (size_t i = 1; i < n; i++) {
                if ((p[i] & 0xC0) != 0x80)
                        return 0;
                c = c << 6 | (p[i] & 0x3Fu);
        }
        if (c < smallest[n] || c > 0x10FFFF || (c >= 0xD800 && c <= 0xDFFF))
                return 0;

        *ret = c;
        return n;
}

int text_encode(Buffer *buffer, uint32_t c) {
        static const unsigned char lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
        size_t n = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
        unsigned char bytes[4];

        for (size_t i = n - 1; i > 0; i--, c >>= 6)
                bytes[i] = (unsigned char) (0x80 | (c & 0x3F));
        bytes[0] = (unsigned char) (lead[n] | c);
        return buffer_append(buffer, bytes, n);
}

static bool is_invisible(uint32_t c) {
        static const uint32_t ranges[][2] = {
                {0x80, 0xA0},     {0xAD, 0xAD},       {0x34F, 0x34F},     {0x61C, 0x61C},   {0x115F, 0x1160},
                {0x180B, 0x180F}, {0x2000, 0x200F},   {0x2028, 0x202F},   {0x205F, 0x206F}, {0x3164, 0x3164},
                {0xE000, 0xF8FF}, {0xFE00, 0xFE0F},   {0xFEFF, 0xFEFF},   {0xFFA0, 0xFFA0}, {0xFFF0, 0xFFFB},
                {0xFDD0, 0xFDEF}, {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF},
        };

        for (size_t i = 0; i < ELEMENTSOF(ranges); i++)
                if (c >= ranges[i][0] && c <= ranges[i][1])
                        return true;
        /* Noncharacters: D-Bus refuses them, and journalctl shows a line with one as a blob. */
        return (c & 0xFFFE) == 0xFFFE;
}

int text_visible(Buffer *buffer, const char *s, size_t size) {
        for (size_t i = 0, n; i < size; i += n ?: 1) {
                uint32_t c = 0;

                n = text_decode(s + i, size - i, &c);
                if (c == '\n' || c == '\t' || c == '\r')
                        buffer_puts(buffer, c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r");
                else if (c < 0x20 || c == 0x7F)
                        buffer_printf(buffer, "\\x%02x", (unsigned char) s[i]);
                else if (is_invisible(c))
                        buffer_printf(buffer, "\\u{%04x}", c);
                else
                        buffer_append(buffer, s + i, n);
        }
        return buffer_reserve(buffer, 0);
}
