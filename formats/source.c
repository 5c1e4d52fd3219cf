#include "formats/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/limits.h"

enum { STEP = 1 << 17, AHEAD = 1 << 15, SIGNATURE_SIZE = 8, POLL_MS = 100 };

typedef struct unzipper {
    struct inflate_state stream;
    struct isal_gzip_header header;
    enum { BETWEEN_MEMBERS, IN_HEADER, IN_BODY } place;
} unzipper;

struct rn_source {
    const char *path, *encoding;
    const rn_job *job;
    int descriptor;
    size_t file_size, file_read, unpacked;
    unzipper *gzip; /* NULL for a plain file */
    bool decodes;
    iconv_t decoder;
    rn_buffer undecoded;
    size_t decoded_lines;
    /* Read from the file, but not yet used. */
    unsigned char ahead[AHEAD];
    size_t ahead_start, ahead_end;
};

static const struct {
    const char *signature, *kind, *remedy;
} foreign_files[] = {
    {"PK\3\4", "a workbook (.xlsx, .ods) or a zip archive",
     "save the sheet with File > Save As > CSV UTF-8, or unpack the archive"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls)",
     "save the sheet with File > Save As > CSV UTF-8"},
    {"\x89HDF", "an HDF5 file (.h5, .h5ad, .gctx)", "export the matrix as TSV or CSV"},
    {"BZh91AY", "packed with bzip2", "unpack it, or pipe it in from bzcat"},
    {"\xFD\x37zXZ", "packed with xz", "unpack it, or pipe it in from xzcat"},
    {"\x28\xB5\x2F\xFD", "packed with zstd", "unpack it, or pipe it in from zstdcat"},
    {"%PDF-", "a PDF document", "give the table as TSV or CSV"},
};

/* Waits in short steps, so that a silent pipe cannot hold up a cancelled run. */
static int read_file(rn_source *source, void *bytes, size_t room, size_t *size, rn_error *error)
{
    while (!rn_job_cancelled(source->job)) {
        struct pollfd waiting = {.fd = source->descriptor, .events = POLLIN};
        if (source->file_size == 0 && poll(&waiting, 1, POLL_MS) <= 0)
            continue;
        ssize_t got = read(source->descriptor, bytes, room);
        if (got >= 0) {
            *size = (size_t)got;
            source->file_read += *size;
            return RN_OK;
        }
        if (errno != EINTR && errno != EAGAIN)
            return rn_fail_system(error, source->path, "read", errno);
    }
    return rn_fail(error, RN_ERROR_CANCELLED, "cancelled");
}

static int read_ahead(rn_source *source, size_t wanted, rn_error *error)
{
    size_t size = 0;
    size_t got = 1;
    int status = RN_OK;
    for (; !status && got > 0 && size < wanted; size += got)
        status = read_file(source, source->ahead + size, AHEAD - size, &got, error);
    source->ahead_start = 0;
    source->ahead_end = status ? 0 : size;
    return status;
}

static bool starts_with(const rn_source *source, const char *signature)
{
    size_t size = strlen(signature);
    return source->ahead_end >= size && memcmp(source->ahead, signature, size) == 0;
}

static int refuse_size(const rn_source *source, rn_error *error)
{
    rn_fail_at(error, source->path, 0, "the file %s more than the limit of %zu GiB",
               source->gzip ? "unpacks to" : "holds", RN_MAX_FILE_BYTES >> 30);
    return rn_remedy(error, RN_ERROR_INPUT, "split it into several files");
}

static int open_file(rn_source *source, rn_error *error)
{
    source->descriptor = strcmp(source->path, "-") == 0
                             ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts;
    if (source->descriptor < 0 || fstat(source->descriptor, &facts) != 0) {
        bool is_list = errno == ENOENT && strchr(source->path, ',');
        int status = rn_fail_system(error, source->path, "open", errno);
        return is_list ? rn_remedy(error, status,
                                   "a file is expected here: put names in a file, one a line, and "
                                   "part several files by spaces")
                       : status;
    }
    source->file_size = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    if (source->file_size > RN_MAX_FILE_BYTES)
        return refuse_size(source, error);
    return read_ahead(source, SIGNATURE_SIZE, error);
}

static int open_decoder(rn_source *source, rn_error *error)
{
    const char *name = source->encoding;
    if (!name || strcasecmp(name, "UTF-8") == 0 || strcasecmp(name, "UTF8") == 0)
        return RN_OK;
    source->decoder = iconv_open("UTF-8", name);
    source->decodes = (intptr_t)source->decoder != -1;
    if (source->decodes)
        return RN_OK;
    if (errno == ENOMEM)
        return RN_ERROR_MEMORY;
    rn_fail(error, RN_ERROR_USAGE, "unknown encoding \"%s\"", name);
    return rn_remedy(error, RN_ERROR_USAGE, "try CP1252 or UTF-16; iconv --list has them all");
}

int rn_source_open(const char *path, const char *encoding, const rn_job *job, rn_source **opened,
                   rn_error *error)
{
    rn_source *source = *opened = calloc(1, sizeof *source);
    if (!source)
        return RN_ERROR_MEMORY;
    source->path = path;
    source->encoding = encoding;
    source->job = job;
    int status = open_file(source, error);
    if (status)
        return status;
    for (size_t i = 0; i < RN_COUNT(foreign_files); i++) {
        if (starts_with(source, foreign_files[i].signature)) {
            rn_fail_at(error, path, 0, "this is %s, not a text table", foreign_files[i].kind);
            return rn_remedy(error, RN_ERROR_INPUT, "%s", foreign_files[i].remedy);
        }
    }
    if (starts_with(source, "\x1F\x8B")) {
        if (!(source->gzip = calloc(1, sizeof *source->gzip)))
            return RN_ERROR_MEMORY;
        isal_inflate_init(&source->gzip->stream);
    }
    return open_decoder(source, error);
}

static int fail_gzip(const rn_source *source, const char *cause, rn_error *error)
{
    rn_fail_at(error, source->path, 0, "the gzip file is %s", cause);
    return rn_remedy(error, RN_ERROR_INPUT, "copy or download it again");
}

/* A gzip file may hold several members, as bgzip and cat write them. The header is read apart,
 * since isal_inflate loses its place in one that arrives in pieces. False for damaged input. */
static bool unzip(unzipper *gzip)
{
    if (gzip->place == BETWEEN_MEMBERS) {
        isal_inflate_reset(&gzip->stream);
        isal_gzip_header_init(&gzip->header);
        gzip->stream.crc_flag = ISAL_GZIP_NO_HDR_VER;
        gzip->place = IN_HEADER;
    }
    if (gzip->place == IN_HEADER) {
        int result = isal_read_gzip_header(&gzip->stream, &gzip->header);
        if (result != ISAL_DECOMP_OK)
            return result == ISAL_END_INPUT;
    }
    int result = isal_inflate(&gzip->stream);
    gzip->place = gzip->stream.block_state == ISAL_BLOCK_FINISH ? BETWEEN_MEMBERS : IN_BODY;
    return result == ISAL_DECOMP_OK;
}

static int unzip_step(rn_source *source, char *bytes, size_t *size, rn_error *error)
{
    struct inflate_state *stream = &source->gzip->stream;
    for (*size = 0; *size == 0;) {
        int status =
            source->ahead_start == source->ahead_end ? read_ahead(source, 1, error) : RN_OK;
        bool at_end = source->ahead_end == 0;
        if (status || (at_end && source->gzip->place == BETWEEN_MEMBERS))
            return status;
        stream->next_in = source->ahead + source->ahead_start;
        stream->avail_in = (uint32_t)(source->ahead_end - source->ahead_start);
        stream->next_out = (unsigned char *)bytes;
        stream->avail_out = STEP;
        if (!unzip(source->gzip))
            return fail_gzip(source, "damaged", error);
        source->ahead_start = source->ahead_end - stream->avail_in;
        *size = STEP - stream->avail_out;
        if (at_end && *size == 0 && source->gzip->place != BETWEEN_MEMBERS)
            return fail_gzip(source, "truncated", error);
    }
    return RN_OK;
}

static int unpack(rn_source *source, rn_buffer *text, bool *ended, rn_error *error)
{
    char *room = rn_buffer_extend(text, STEP);
    if (!room)
        return RN_ERROR_MEMORY;
    size_t size = 0;
    int status = RN_OK;
    if (source->gzip) {
        status = unzip_step(source, room, &size, error);
    } else if (source->ahead_start < source->ahead_end) {
        size = source->ahead_start = source->ahead_end;
        memcpy(room, source->ahead, size);
    } else {
        status = read_file(source, room, STEP, &size, error);
    }
    text->size -= STEP - size;
    room[size] = '\0';
    source->unpacked += size;
    *ended = size == 0;
    /* Once a fair part is unpacked, the rate so far tells where the file is heading. */
    size_t size_ahead = source->unpacked > RN_MAX_LINE_BYTES ? rn_source_expected_size(source) : 0;
    if (!status && rn_max(source->unpacked, size_ahead) > RN_MAX_FILE_BYTES)
        return refuse_size(source, error);
    return status;
}

static int decode(rn_source *source, rn_buffer *text, bool ended, rn_error *error)
{
    char *input = source->undecoded.bytes;
    size_t left = source->undecoded.size;
    size_t room = 4 * left;
    char *start = rn_buffer_extend(text, room);
    if (!start)
        return RN_ERROR_MEMORY;
    char *output = start;
    bool bad = iconv(source->decoder, &input, &left, &output, &room) == (size_t)-1 &&
               (errno == EILSEQ || ended);
    text->size -= room;
    *output = '\0';
    memmove(source->undecoded.bytes, input, left);
    source->undecoded.size = left;
    for (const char *byte = start; byte < output; byte++)
        source->decoded_lines += *byte == '\n';
    if (!bad)
        return RN_OK;
    rn_fail_at(error, source->path, source->decoded_lines + 1, "the text is not valid %s",
               source->encoding);
    return rn_remedy(error, RN_ERROR_INPUT, "name the file's encoding with --encoding");
}

int rn_source_read(rn_source *source, rn_buffer *text, bool *ended, rn_error *error)
{
    if (rn_job_cancelled(source->job))
        return rn_fail(error, RN_ERROR_CANCELLED, "cancelled");
    int status = unpack(source, source->decodes ? &source->undecoded : text, ended, error);
    return status || !source->decodes ? status : decode(source, text, *ended, error);
}

size_t rn_source_expected_size(const rn_source *source)
{
    size_t used = source->file_read - (source->ahead_end - source->ahead_start);
    if (!source->gzip || used == 0)
        return source->file_size;
    return (size_t)((double)source->unpacked / (double)used * (double)source->file_size);
}

void rn_source_close(rn_source *source)
{
    if (!source)
        return;
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source->gzip);
    if (source->decodes)
        iconv_close(source->decoder);
    rn_buffer_free(&source->undecoded);
    free(source);
}

bool rn_is_ascii(const char *text, size_t size)
{
    unsigned char all = 0;
    for (size_t i = 0; i < size; i++)
        all |= (unsigned char)text[i];
    return all < 0x80;
}

int rn_check_utf8(const char *path, size_t line, const char *name, rn_error *error)
{
    size_t left = strlen(name);
    if (rn_is_ascii(name, left))
        return RN_OK;
    iconv_t checker = iconv_open("UTF-32", "UTF-8");
    if ((intptr_t)checker == -1)
        return rn_fail_system(error, path, "check the encoding", errno);
    char *input = NULL;
    memcpy(&input, &name, sizeof input); /* iconv leaves its input alone, but is not const */
    size_t result = 0;
    do {
        char scrap[256];
        char *output = scrap;
        size_t room = sizeof scrap;
        result = iconv(checker, &input, &left, &output, &room);
    } while (result == (size_t)-1 && errno == E2BIG);
    iconv_close(checker);
    if (left == 0)
        return RN_OK;
    rn_fail_at(error, path, line, "a name is not valid UTF-8");
    return rn_remedy(error, RN_ERROR_INPUT, "name the file's encoding, as in --encoding CP1252");
}

bool rn_is_utf8(const char *text)
{
    return rn_check_utf8("", 0, text, NULL) == RN_OK;
}
