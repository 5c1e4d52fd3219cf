#include "runtime/streams/listener.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int new_socket(const char *path, struct sockaddr_un *address, int *descriptor,
                      rn_error *error)
{
    size_t length = strlen(path);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    *descriptor = -1;
    /* An empty path would be an abstract socket, which has no owner. */
    if (length == 0 || length >= sizeof address->sun_path)
        return rn_remedy(error,
                         rn_fail_at(error, path, 0, "a socket's path must have 1 to %zu bytes",
                                    sizeof address->sun_path - 1),
                         "give --socket a shorter path");
    memcpy(address->sun_path, path, length);
    *descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return *descriptor >= 0 ? RN_OK : rn_fail_system(error, path, "make a socket", errno);
}

/* Sets the reason why it could not connect, or 0. */
static int try_connect(const char *path, int *descriptor, int *reason, rn_error *error)
{
    struct sockaddr_un address;
    int status = new_socket(path, &address, descriptor, error);
    *reason = 0;
    if (status != RN_OK || connect(*descriptor, (struct sockaddr *)&address, sizeof address) == 0)
        return status;
    *reason = errno;
    close(*descriptor);
    *descriptor = -1;
    return rn_fail_system(error, path, "connect", *reason);
}

int rn_connect(const char *path, int *descriptor, rn_error *error)
{
    char inside[PATH_MAX];
    snprintf(inside, sizeof inside, "%s/" RN_SOCKET_NAME, path);
    int reason;
    int status = try_connect(access(inside, F_OK) == 0 ? inside : path, descriptor, &reason, error);
    return reason == ENOENT || reason == ECONNREFUSED || reason == EAGAIN ? RN_ERROR_FULL : status;
}

static int remove_stale(const char *path, rn_error *error)
{
    struct stat file;
    if (lstat(path, &file) != 0)
        return RN_OK;
    if (!S_ISSOCK(file.st_mode))
        return rn_remedy(error, rn_fail_at(error, path, 0, "exists, and is not a socket"),
                         "choose another path");
    int descriptor, reason;
    int status = try_connect(path, &descriptor, &reason, error);
    if (reason == ECONNREFUSED)
        return unlink(path) == 0 ? RN_OK : rn_fail_system(error, path, "remove", errno);
    if (status == RN_OK)
        close(descriptor);
    else if (reason != EAGAIN)
        return status;
    return rn_remedy(error, rn_fail_at(error, path, 0, "is in use by another server"),
                     "stop that one, or choose another path");
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    rn_listener *listener = poll->data;
    int descriptor = accept4(listener->descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor >= 0)
        listener->accepted(listener, descriptor);
    else if (errno == EMFILE)
        uv_poll_stop(poll);
}

int rn_listener_open(rn_listener *listener, uv_loop_t *loop, rn_error *error)
{
    const char *path = listener->path;
    struct sockaddr_un address;
    int descriptor = -1;
    int status = remove_stale(path, error);
    if (status == RN_OK)
        status = new_socket(path, &address, &descriptor, error);
    if (status != RN_OK)
        return status;
    /* Linux gives the file the mode of the socket, so it is never open to others. */
    bool bound = fchmod(descriptor, 0600) == 0 &&
                 bind(descriptor, (struct sockaddr *)&address, sizeof address) == 0;
    bool listening =
        bound && listen(descriptor, SOMAXCONN) == 0 && lstat(path, &listener->file) == 0;
    int reason = listening ? -uv_poll_init(loop, &listener->poll, descriptor) : errno;
    if (reason != 0) {
        if (bound)
            unlink(path);
        close(descriptor);
        return rn_fail_system(error, path, "listen", reason);
    }
    listener->descriptor = descriptor;
    listener->poll.data = listener;
    listener->open = true;
    rn_listener_resume(listener);
    return RN_OK;
}

void rn_listener_resume(rn_listener *listener)
{
    if (listener->open)
        uv_poll_start(&listener->poll, UV_READABLE, on_connection);
}

static void on_closed(uv_handle_t *handle)
{
    rn_listener *listener = handle->data;
    listener->closed(listener);
}

void rn_listener_close(rn_listener *listener)
{
    if (!listener->open)
        return;
    listener->open = false;
    struct stat file;
    if (lstat(listener->path, &file) == 0 && file.st_ino == listener->file.st_ino &&
        file.st_dev == listener->file.st_dev)
        unlink(listener->path);
    uv_close((uv_handle_t *)&listener->poll, on_closed);
    close(listener->descriptor);
}
