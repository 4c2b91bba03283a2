/* Memory that a program maps for itself. liblsan does not look there for pointers unless told. */
#ifndef MEMGATE_RECORD_PRELOAD_MAPPINGS_H
#define MEMGATE_RECORD_PRELOAD_MAPPINGS_H

/* Tells liblsan of those that are still mapped. */
void mappings_register(void);

#endif
