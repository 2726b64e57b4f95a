/* Asking the simulation. */
#include "frame.h"
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2, FIRST_HANDLE = 16 };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int depth, socket_number = -1, program_errno;
static int64_t now;

static _Thread_local uint32_t thread_number;
static _Thread_local handle own_stream;

handle new_handle(void) {
    static _Atomic handle next = FIRST_HANDLE;
    return next++;
}

/* As with the real runtime, a forked process cannot go on using CUDA. */
static void drop_socket(void) {
    if (socket_number >= 0)
        close(socket_number);
    socket_number = -1;
}

/* The socket passes through any script to the first process that uses CUDA, and stops there. */
static void claim_socket(void) {
    const char *text = getenv(CLI_SOCKET_VARIABLE);
    if (!text)
        return;
    socket_number = (int)strtol(text, NULL, 10);
    unsetenv(CLI_SOCKET_VARIABLE);
    fcntl(socket_number, F_SETFD, FD_CLOEXEC);
    pthread_atfork(NULL, NULL, drop_socket);
}

void enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_mutex_lock(&lock);
    if (depth++ > 0)
        return;
    program_errno = errno;
    now = stop_clock();
    pthread_once(&once, claim_socket);
}

int leave(int status) {
    if (status != 0 && status != RF_CUDA_NOT_READY)
        last_error = status;
    if (--depth == 0) {
        start_clock(now);
        errno = program_errno;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

/* Memory that the program has unmapped is sent as zeros. */
static bool send_all(const char *data, size_t size) {
    static const char zeros[256];
    while (size > 0) {
        ssize_t sent = send(socket_number, data, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EFAULT)
            sent =
                send(socket_number, zeros, size < sizeof zeros ? size : sizeof zeros, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        data += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static struct {
    cli_frame frame;
    union {
        rf_call_message call;
        rf_reply_message reply;
        char bytes[CLI_LONGEST_MESSAGE];
    };
} packet;

/* Nothing follows a frame until it is answered, so this cannot read too far. */
static bool receive_packet(void) {
    size_t have = 0;
    while (have < sizeof packet.frame ||
           (!packet.frame.address && have < sizeof packet.frame + packet.frame.size)) {
        ssize_t got = read(socket_number, (char *)&packet + have, sizeof packet - have);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        have += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool converse(void) {
    bool open = send_all((const char *)&packet, sizeof packet.frame + packet.frame.size);
    while ((open = open && receive_packet()) && packet.frame.address)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the simulation holds addresses as numbers. */
        open = send_all((const char *)(uintptr_t)packet.frame.address, packet.frame.size);
    return open;
}

static handle resolve(handle stream) {
    if (stream == PER_THREAD_STREAM || (stream == 0 && default_stream_is_per_thread))
        return own_stream = own_stream ? own_stream : new_handle();
    return stream == LEGACY_STREAM ? 0 : stream;
}

int ask(exchange *call) {
    static uint32_t threads;
    enter();
    if (socket_number < 0 || call->size > sizeof packet.bytes - sizeof packet.call)
        return leave(socket_number < 0 ? RF_CUDA_NOT_INITIALISED : RF_CUDA_INVALID_VALUE);
    thread_number = thread_number ? thread_number : ++threads;
    packet.frame = (cli_frame){0, sizeof packet.call + call->size};
    packet.call = (rf_call_message){call->ask, thread_number, now, resolve(call->stream)};
    memcpy(packet.call.values, call->values, sizeof call->values);
    if (call->function)
        memcpy(packet.call.function, call->function,
               strnlen(call->function, sizeof packet.call.function - 1));
    if (call->size > 0)
        memcpy(packet.bytes + sizeof packet.call, call->payload, call->size);
    if (!converse())
        _exit(EXIT_FAILURE); /* roofcalc has gone, and nobody wants the answer */
    call->reply = packet.reply;
    call->answer = packet.bytes + sizeof packet.reply;
    call->answer_size = packet.frame.size - sizeof packet.reply;
    now = packet.reply.time;
    return leave((int)packet.reply.status);
}
