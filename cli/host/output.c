/* Output files. Each is written beside its place and renamed once all of them are whole. */
#include "host/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct pending_file {
    const char *path;
    const char *text;   /* NULL for a folder */
    const char *target; /* where a link leads */
    char *draft;        /* a file written and not yet renamed */
    bool made_folder;
} pending_file;

bool cli_write_and_close(int descriptor, const char *text, size_t left) {
    ssize_t written = 0;
    while (left && (written = write(descriptor, text, left)) > 0) {
        text += written;
        left -= (size_t)written;
    }
    int cause = errno;
    bool closed = close(descriptor) == 0;
    errno = left ? cause : errno;
    return closed && !left;
}

static bool make_folder(pending_file *folder) {
    struct stat facts;
    folder->made_folder = mkdir(folder->path, 0777) == 0;
    return folder->made_folder ||
           (errno == EEXIST && stat(folder->path, &facts) == 0 && S_ISDIR(facts.st_mode));
}

/* Unlike mkstemp(), this leaves the mode to the umask, which a thread cannot read safely. */
static int create_draft(cli_host *host, pending_file *file) {
    enum { TRIES = 100 };
    for (int i = 0; i < TRIES; i++) {
        char *draft = cli_printf(host, "%s.%ld-%d", file->target, (long)getpid(), i);
        int descriptor = draft ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
        if (descriptor >= 0)
            file->draft = draft;
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static bool write_draft(cli_host *host, pending_file *file) {
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        int device = open(file->path, O_WRONLY | O_CLOEXEC);
        return device >= 0 && cli_write_and_close(device, file->text, strlen(file->text));
    }
    if (exists && access(file->path, W_OK) != 0)
        return false;
    file->target = exists ? cli_full_path(host, file->path) : file->path;
    int descriptor = file->target ? create_draft(host, file) : -1;
    if (descriptor < 0)
        return false;
    if (exists)
        fchmod(descriptor, old.st_mode & 0777);
    return cli_write_and_close(descriptor, file->text, strlen(file->text));
}

static void withdraw(const pending_file *files, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (files[i].draft)
            unlink(files[i].draft);
    for (size_t i = count; i-- > 0;)
        if (files[i].made_folder)
            rmdir(files[i].path);
}

/* Returns the file that failed, or NULL. */
static const pending_file *put_in_place(cli_host *host, pending_file *files, size_t count) {
    for (pending_file *file = files; file < files + count; file++)
        if (!(file->text ? write_draft(host, file) : make_folder(file)))
            return file;
    for (const pending_file *file = files; file < files + count; file++)
        if (file->draft && rename(file->draft, file->target) != 0)
            return file;
    return NULL;
}

roof_status cli_write(void *context, const roof_output *outputs, size_t count, roof_error *error) {
    pending_file *files = cli_keep(context, calloc(count, sizeof *files));
    if (!files)
        return cli_fail(error, "out of memory");
    for (size_t i = 0; i < count; i++)
        files[i] = (pending_file){outputs[i].path, outputs[i].text};
    /* A signal to stop waits until no draft is lying about. */
    sigset_t held = cli_stop_signals(), before;
    pthread_sigmask(SIG_BLOCK, &held, &before);
    cli_hold(context);
    const pending_file *failed = put_in_place(context, files, count);
    roof_status status = ROOF_OK;
    if (failed) {
        status = cli_fail(error, "cannot write %s: %s", failed->path, strerror(errno));
        withdraw(files, count);
    }
    cli_let_go(context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}
