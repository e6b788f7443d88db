#include "store/matches/checksums.h"

#include <libdeflate.h>

#include "base/hash.h"

uint64_t tl_checksum_bytes(enum tl_checksum_kind kind, uint64_t sum, const void *bytes, size_t length)
{
    /* A null pointer would be taken as a call to start afresh. */
    return kind == TL_CRC ? libdeflate_crc32((uint32_t)sum, length > 0 ? bytes : "", length)
                          : tl_hash_bytes(sum, bytes, length);
}

uint64_t tl_checksum_numbers(enum tl_checksum_kind kind, uint64_t sum, const int64_t *numbers, size_t count)
{
    uint8_t bytes[TL_MAX_COLUMNS * 8];
    for (size_t i = 0; i < count; i++) {
        if (kind == TL_CRC)
            tl_put_fixed(bytes + i * 8, (uint64_t)numbers[i], 8);
        else
            sum = tl_hash_word(sum, (uint64_t)numbers[i]);
    }
    return kind == TL_CRC ? tl_checksum_bytes(kind, sum, bytes, count * 8) : sum;
}

int64_t tl_checksum_end(enum tl_checksum_kind kind, uint64_t sum, const void *bytes, size_t length)
{
    return (int64_t)(tl_checksum_bytes(kind, sum, bytes, length) >> (kind == TL_EARLIER_HASH));
}

bool tl_blob_is_true(uint64_t seed, const struct tl_value *row)
{
    return row[1].type == TL_SQL_NULL ||
           row[1].integer == tl_checksum_end(tl_kind_of_checksum(row[1].integer), seed, row[0].bytes, row[0].length);
}
