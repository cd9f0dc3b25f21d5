/* For test programs that play the one scene which their command line names. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void Play(void);

typedef struct {
  const char* name;
  Play* play;
} Scene;

#define SCENE(name) \
  { #name, name }

/* Ends the program if the array has no scene of that name. */
#define SCENE_NAMED(name, scenes) find_scene(name, scenes, sizeof(scenes) / sizeof(Scene))

static inline Play* find_scene(const char* name, const Scene* scenes, size_t count) {
  for (size_t each = 0; name != NULL && each < count; ++each) {
    if (strcmp(scenes[each].name, name) == 0) return scenes[each].play;
  }
  fputs("there is no such scene\n", stderr);
  exit(EXIT_FAILURE);
}
