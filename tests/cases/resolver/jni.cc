#include <jni.h>

void f(JNIEnv* env, JavaVM* vm, jobject object, jclass type, jmethodID method, jfieldID field, jbyteArray bytes, jint n, jlong id) {
  KNOWN << object << type << method << field << bytes << n << id << JNI_OK << env->FindClass("A") << env->GetObjectClass(object)
        << env->GetMethodID(type, "a", "b") << env->GetFieldID(type, "a", "b") << env->IsInstanceOf(object, type)
        << env->CallObjectMethod(object, method) << env->CallBooleanMethod(object, method) << env->GetLongField(object, field)
        << env->GetArrayLength(bytes) << env->NewStringUTF("a") << env->ExceptionCheck() << env->ExceptionOccurred()
        << vm->GetEnv(nullptr, n) << vm->DetachCurrentThread();
}
