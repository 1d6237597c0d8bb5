/* A stand-in for MATLAB's mex.h, with what TUI uses of the documented separate-complex API (-R2017b).
 * It has the traits in which MATLAB differs from Octave: versioned names, unsigned sizes, 16-bit chars and an opaque
 * struct. */
#ifndef MEX_H
#define MEX_H

#ifdef __cplusplus
extern "C" {
#else
typedef _Bool bool;
#endif

typedef __SIZE_TYPE__ mwSize, mwIndex;
typedef unsigned short mxChar;
typedef struct mxArray_tag mxArray;

typedef enum {
    mxUNKNOWN_CLASS,
    mxCELL_CLASS,
    mxSTRUCT_CLASS,
    mxLOGICAL_CLASS,
    mxCHAR_CLASS,
    mxVOID_CLASS,
    mxDOUBLE_CLASS,
    mxSINGLE_CLASS,
    mxINT8_CLASS,
    mxUINT8_CLASS,
    mxINT16_CLASS,
    mxUINT16_CLASS,
    mxINT32_CLASS,
    mxUINT32_CLASS,
    mxINT64_CLASS,
    mxUINT64_CLASS
} mxClassID;
typedef enum { mxREAL, mxCOMPLEX } mxComplexity;

#define mxGetDimensions mxGetDimensions_730
#define mxGetNumberOfDimensions mxGetNumberOfDimensions_730
#define mxGetFieldByNumber mxGetFieldByNumber_730
#define mxSetFieldByNumber mxSetFieldByNumber_730
#define mxCreateNumericArray mxCreateNumericArray_730
#define mxCreateLogicalArray mxCreateLogicalArray_730
#define mxCreateStructMatrix mxCreateStructMatrix_730

const mwSize* mxGetDimensions(const mxArray* array);
mwSize mxGetNumberOfDimensions(const mxArray* array);
__SIZE_TYPE__ mxGetNumberOfElements(const mxArray* array);
const char* mxGetClassName(const mxArray* array);
bool mxIsComplex(const mxArray* array);
bool mxIsSparse(const mxArray* array);
void* mxGetData(const mxArray* array);
void* mxGetImagData(const mxArray* array);
char* mxArrayToString(const mxArray* array);
void mxFree(void* memory);
int mxGetNumberOfFields(const mxArray* array);
const char* mxGetFieldNameByNumber(const mxArray* array, int field);
mxArray* mxGetFieldByNumber(const mxArray* array, mwIndex index, int field);
void mxSetFieldByNumber(mxArray* array, mwIndex index, int field, mxArray* value);
mxArray* mxCreateNumericArray(mwSize count, const mwSize* dims, mxClassID class_id, mxComplexity complexity);
mxArray* mxCreateLogicalArray(mwSize count, const mwSize* dims);
mxArray* mxCreateStructMatrix(mwSize rows, mwSize columns, int count, const char** names);
mxArray* mxCreateString(const char* text);

void mexErrMsgIdAndTxt(const char* id, const char* format, ...);
void mexWarnMsgIdAndTxt(const char* id, const char* format, ...);
mxArray* mexCallMATLABWithTrap(int nlhs, mxArray* plhs[], int nrhs, mxArray* prhs[], const char* name);
int mexAtExit(void (*hook)(void));

#ifdef __cplusplus
}
#endif
#endif
