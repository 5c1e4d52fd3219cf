#include "study/shard.h"

#include <ctype.h>
#include <stdlib.h>

/* 0 unless the text is digits up to the character `stop`. Moves past that character. */
static size_t take_count(const char **text, char stop)
{
    char *end = NULL;
    size_t count = strtoul(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || *end != stop)
        return 0;
    *text = end + 1;
    return count;
}

int rn_shard_parse(const char *text, rn_shard *shard, rn_error *error)
{
    *shard = (rn_shard){.count = 1};
    if (!text)
        return RN_OK;
    const char *rest = text;
    size_t number = take_count(&rest, '/');
    size_t count = number > 0 ? take_count(&rest, '\0') : 0;
    if (number == 0 || number > count || count > RN_MOST_SHARDS)
        return rn_remedy(error, rn_fail(error, RN_ERROR_USAGE, "'%s' is not a shard", text),
                         "give I/N, such as 2/8, with I from 1 to N and N up to %d",
                         RN_MOST_SHARDS);
    *shard = (rn_shard){.index = number - 1, .count = count};
    return RN_OK;
}

rn_frame *rn_split_frame(const rn_job *job, const rn_split *split)
{
    rn_packer *packer = rn_job_result(job, "split", split->table);
    rn_pack_text(packer, "order", split->order);
    rn_pack_integer(packer, "limit", (int64_t)split->limit);
    rn_pack_text(packer, "follows", split->follows);
    return rn_pack_end(packer);
}
