/* The values that templates work on.
 *
 * Charts can see Go's types through typeOf, kindIs and printf, and depend on them, so every Value
 * names a Type that stands for one. A Value is passed and copied as it is; whatever it points to
 * lives in an Arena, or longer. Copies share their map, as in Go. A zeroed Value is nil. */
#pragma once

#include "keelson/base/arena.h"
#include "keelson/base/error.h"
#include "keelson/value/span.h"

enum {
    /* How deep lists and maps may nest in what is read, printed, copied or compared. */
    VALUE_DEPTH_LIMIT = 1000,
    /* The longest text that one value may be printed or encoded as. */
    VALUE_TEXT_LIMIT = 64 << 20,
};

/* Says which member of a Value is set. */
typedef enum {
    KIND_NIL,
    KIND_BOOL,
    KIND_INT,
    KIND_UINT,
    KIND_FLOAT,
    KIND_COMPLEX,
    KIND_STRING,
    KIND_BYTES, /* a []byte, held in `string` */
    KIND_LIST,
    KIND_MAP,
    KIND_STRUCT,
    KIND_POINTER, /* to a struct, held in `object` like the struct itself */
} Kind;

typedef struct Value Value;
typedef struct Type Type;
typedef struct Map Map;
typedef struct Origin Origin;

typedef struct {
    Value *items; /* NULL is Go's nil slice, which JSON writes as null */
    size_t count;
} List;

/* A pointer with both members NULL is Go's nil pointer. */
typedef struct {
    Value *fields; /* one for each row of the type's `fields` */
    void *state;   /* for the type's methods */
} Object;

struct Value {
    const Type *type;
    union {
        bool boolean;
        int64_t integer;
        uint64_t natural;
        struct {
            double number;
            union {
                double imaginary; /* of a complex number */
                Origin *origin;   /* of a float that is the user's, while reads are tracked */
            };
        };
        Span string; /* always followed by a NUL */
        List list;
        Map *map; /* NULL is Go's nil map, which reads as empty */
        Object object;
    };
};

typedef struct {
    const char *name;      /* one that starts in lower case is printed, but not reachable */
    const char *json_name; /* NULL for the same as `name`, "-" for none */
    bool omit_empty;       /* in JSON */
} Field;

/* A Go type, as a constant that outlives its values. Only `name` and `kind` are required:
 *
 *   static const Function files_methods[] = {{"Get", "s", files_get}, {0}};
 *   static const Type type_files = {.name = "engine.files", .kind = KIND_MAP,
 *                                   .element = &type_bytes, .methods = files_methods};
 *   Value files = {.type = &type_files, .map = map};
 *
 * A pointer type repeats the fields and methods of its struct, under a name that starts "*". */
struct Type {
    const char *name; /* what typeOf gives */
    Kind kind;
    const char *kind_name;          /* what kindOf gives, for a number that is not 64 bits wide */
    const Type *element;            /* of a list or map; NULL is interface{} */
    const Field *fields;            /* ends with a zeroed row */
    const struct Function *methods; /* ends with a zeroed row; see keelson/template/function.h */
    /* Go's String method, which printing prefers. Templates can call it without a row above. */
    void (*print)(Buffer *out, Value value);
    /* For a struct whose methods take a pointer to it: the type of a copy, which has none. A
     * function gets a copy, and only an action that prints the struct itself uses `print`. */
    const Type *as_copy;
    bool encodes_as_text; /* JSON and YAML hold a string: from `encode` if set, else `print` */
    void (*encode)(Buffer *out, Value value);
};

extern const Type type_bool, type_int, type_int64, type_uint8, type_uint64, type_float64,
    type_complex128, type_string, type_bytes;
extern const Type type_list;        /* []interface {} */
extern const Type type_string_list; /* []string */
extern const Type type_int_list;    /* []int */
extern const Type type_map;         /* map[string]interface {} */
extern const Type type_string_map;  /* map[string]string */

#define VALUE_NIL ((Value){0})

static inline Kind value_kind(Value value)
{
    return value.type ? value.type->kind : KIND_NIL;
}

static inline Value value_bool(bool boolean)
{
    return (Value){.type = &type_bool, .boolean = boolean};
}

/* Go's int, as `len` and literals give. */
static inline Value value_int(int64_t integer)
{
    return (Value){.type = &type_int, .integer = integer};
}

static inline Value value_int64(int64_t integer)
{
    return (Value){.type = &type_int64, .integer = integer};
}

static inline Value value_uint64(uint64_t natural)
{
    return (Value){.type = &type_uint64, .natural = natural};
}

static inline Value value_float(double number)
{
    return (Value){.type = &type_float64, .number = number};
}

/* Borrows `text`, which has a NUL after it and lasts as long as the arena. */
static inline Value value_string_borrowed(Span text)
{
    return (Value){.type = &type_string, .string = text};
}

static inline Value value_map(Map *map)
{
    return (Value){.type = &type_map, .map = map};
}

/* NULL if it is no map. */
static inline Map *value_as_map(Value value)
{
    return value_kind(value) == KIND_MAP ? value.map : NULL;
}

/* These copy the text. */
Value value_string(Arena *arena, Span text);
Value value_text(Arena *arena, const char *text);

/* A list of `count` nils for the caller to fill. */
Value value_list(Arena *arena, const Type *type, size_t count);
/* Adds to a list that began empty and has grown only through this function. */
void value_list_push(Arena *arena, Value *list, Value item);

/* A struct, or a pointer to one, with a copy of `fields`: one for each row of the type's. */
Value value_object(Arena *arena, const Type *type, const Value *fields, void *state);
/* The field of a struct or of a pointer to one; NULL if there is none. Borrowed. */
Value *value_field(Value object, Span name);

/* Go's zero value of a type; nil for NULL. */
Value value_zero(const Type *type);
/* Nil itself, or a nil list, map or pointer. */
bool value_is_nil(Value value);
/* What `if` makes of it. */
bool value_is_true(Value value);
/* What typeOf and kindOf give. */
const char *value_type_name(Value value);
const char *value_kind_name(Value value);

/* Copies lists, maps and fields all the way down. Fails with ERROR_LIMIT on a value that nests too
 * deep or holds itself. */
bool value_copy(Arena *arena, Value value, Value *copy, Error *err);
/* Go's reflect.DeepEqual, for which 1 and 1.0 differ. Past the depth limit, values differ. */
bool value_equal(Value a, Value b);
