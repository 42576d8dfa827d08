/**
 * The public key that fixes the id of unpacked builds. The browser files everything that the extension stores
 * under that id, so this must never change.
 */
export const MANIFEST_KEY =
  'MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAvKnjfLjIRe+BZREJtk+4GXh9yWa9VknhTF2ynV+sX3LH5RmRhTFC937Hg5HAN09RMi/i4YzagI8IZDvdoQ2mCI6ORpYFvLEMWuhMT8c57wl+Gf7w/lsIVHX61CUxINU851ba9/3jGNTSaHuotCrHm4LroZMqwuuqDo7ibG/h4uPOODtv1qIk5B0UxzZI9hfC7QqHcPKlV/Y1wPM8QdoGfFVVkLCFruxBuVCAwjVNiww5JB1lrv6TQ6n06ycwG/A5aAwO/g3RxXshP51Ak3zO6SZYRHrkLtDdbCXy61sOtXDckUPEPbGqDx1C/KemE17+j3NV5+lfHi/+SZ+3bioM2wIDAQAB'

export const EXTENSION_ID = 'encifakpbmnebaadocnlpjcgmfcmgfbi'
