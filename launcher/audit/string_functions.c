/* What the compiler and std::string_view call, in place of libc's. */

#include <stddef.h>

#pragma GCC visibility push(hidden)

size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

int memcmp(const void* left, const void* right, size_t size) {
  for (const unsigned char *one = left, *other = right; size > 0; ++one, ++other, --size) {
    if (*one != *other) return *one - *other;
  }
  return 0;
}

void* memchr(const void* bytes, int wanted, size_t size) {
  for (const unsigned char* byte = bytes; size > 0; ++byte, --size) {
    if (*byte == (unsigned char)wanted) return (void*)byte;
  }
  return NULL;
}

void* memcpy(void* to, const void* from, size_t size) {
  while (size-- > 0) ((char*)to)[size] = ((const char*)from)[size];
  return to;
}

void* memset(void* to, int value, size_t size) {
  while (size-- > 0) ((char*)to)[size] = (char)value;
  return to;
}
