/* Preloaded, this stands in for the kernel's side of a V4L2 camera that gives only Y16.
   The file $CAMERA_FILE is the device's memory, and each opening unplugs after 12 frames. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { WIDTH = 96, HEIGHT = 64, BYTES = WIDTH * HEIGHT * 2, BUFFERS = 4, FRAMES = 12 };
static int camera = -1, frames, blocks;
static long long due_us;

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int), is_camera = !strcmp(path, "/dev/video-of-a-test");
  int file = syscall(SYS_openat, AT_FDCWD, is_camera ? getenv("CAMERA_FILE") : path, flags, mode);
  if (is_camera) camera = file, frames = 0, blocks = !(flags & O_NONBLOCK);
  return file;
}

static int fail(int code) { return errno = code, -1; }

static int dequeue(struct v4l2_buffer *buffer) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  long long now_us = now.tv_sec * 1000000LL + now.tv_nsec / 1000;
  if (blocks) abort(); /* A camera that stalls would hang such a reader for good. */
  if (frames == FRAMES) return fail(ENODEV);
  if (now_us < due_us) return fail(EAGAIN);
  due_us = now_us + 40000;
  buffer->index = frames++ % BUFFERS;
  buffer->bytesused = BYTES;
  buffer->timestamp = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

int ioctl(int file, unsigned long request, void *argument) {
  if (file != camera || _IOC_TYPE(request) != 'V') return syscall(SYS_ioctl, file, request, argument);
  struct v4l2_buffer *buffer = argument;
  switch ((unsigned)request) {
  case VIDIOC_QUERYCAP:
    ((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    return 0;
  case VIDIOC_G_FMT:
  case VIDIOC_S_FMT:
    ((struct v4l2_format *)argument)->fmt.pix = (struct v4l2_pix_format){WIDTH, HEIGHT, V4L2_PIX_FMT_Y16};
    return 0;
  case VIDIOC_G_PARM:
    ((struct v4l2_streamparm *)argument)->parm.capture.timeperframe = (struct v4l2_fract){1, 25};
    return 0;
  case VIDIOC_REQBUFS:
    ((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
    return 0;
  case VIDIOC_QUERYBUF:
    buffer->length = BYTES;
    buffer->m.offset = buffer->index * BYTES;
    return 0;
  case VIDIOC_G_INPUT:
    return *(int *)argument = 0;
  case VIDIOC_DQBUF:
    return dequeue(buffer);
  case VIDIOC_ENUMINPUT:
  case VIDIOC_QBUF:
  case VIDIOC_STREAMON:
  case VIDIOC_STREAMOFF:
    return 0;
  }
  return fail(ENOTTY);
}
