/* JSON, read by yajl: as a stream of tokens for a file of any size, or as a tree for a small one.
 * Bytes that are not UTF-8 are passed on as they are. Invalid JSON fails with its line, its column
 * and the likely cause. */
#ifndef RF_INPUT_JSON_H
#define RF_INPUT_JSON_H

#include "base/memory.h"

enum { RF_JSON_MAX_DEPTH = 100, RF_JSON_MAX_TREE_MIB = 16 };

typedef enum rf_json_kind {
    RF_JSON_NULL,
    RF_JSON_BOOLEAN, /* its text is "true" or "false" */
    RF_JSON_NUMBER,  /* its text is the digits as written, so that none are lost */
    RF_JSON_STRING,
    RF_JSON_ARRAY,
    RF_JSON_OBJECT,
    RF_JSON_KEY, /* these two are tokens only */
    RF_JSON_END, /* of an array or an object */
} rf_json_kind;

/* Streams */

typedef struct rf_json_token {
    rf_json_kind kind;
    size_t depth; /* the arrays and objects around it; an end has the depth of its start */
    rf_str text;  /* valid during the call only */
} rf_json_token;

/* Any status but ROOF_OK stops the reading and is returned. */
typedef roof_status rf_json_handler(void *context, const rf_json_token *token, roof_error *error);

typedef struct rf_json_stream rf_json_stream;

/* NULL if memory ran out. Messages start with `name`, which must outlive the stream. */
rf_json_stream *rf_json_stream_new(const char *name, rf_json_handler *handler, void *context);

/* The next bytes, which may be cut anywhere. After a failure, only free the stream. */
roof_status rf_json_stream_feed(rf_json_stream *stream, rf_str bytes, roof_error *error);

/* Fails, saying that the file is cut off, unless the bytes so far were one whole value. */
roof_status rf_json_stream_finish(rf_json_stream *stream, roof_error *error);

void rf_json_stream_free(rf_json_stream *stream);

/* Trees */

typedef struct rf_json {
    rf_json_kind kind;
    const char *key;  /* in its object; otherwise "" */
    const char *text; /* "" for null, an array or an object */
    double number;    /* 0 or 1 for a boolean; unknown for other kinds, or if out of range */
    size_t count;     /* of items or members, which are `first` and then each one's `next` */
    struct rf_json *first, *next;
} rf_json;

/* The tree lives in `arena`. Python's Infinity and NaN are read as null. */
roof_status rf_json_parse(const char *name, rf_str text, rf_arena *arena, const rf_json **root,
                          roof_error *error);

/* A member of `object`, which may be NULL; the last one if the key is repeated; or NULL. */
const rf_json *rf_json_get(const rf_json *object, const char *key);

/* A member's value if it has that kind; otherwise unknown, NULL or false. */
double rf_json_number(const rf_json *object, const char *key);
const char *rf_json_string(const rf_json *object, const char *key);
bool rf_json_is_true(const rf_json *object, const char *key);

#endif
